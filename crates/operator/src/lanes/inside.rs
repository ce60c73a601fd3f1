//! Setting a cluster up. Everything is changed by difference, what is new comes
//! before what goes, and an object without our label is never touched.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use kube::{Client, ResourceExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trellis_api::keys::label;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{Action, LiveReads, Outcome, Stage, identity};
use trellis_shoot::Setup;

use super::perform::{explain, read_shoot};
use super::probe;
use crate::servers::{Collection, Failure, Plane, Request, decode};
use crate::snapshot::Snapshot;

const NAMESPACE: &str = "kyma-system";
const ADMIN_ROLE: &str = "cluster-admin";

pub(super) async fn set_up(snapshot: &Snapshot<'_>) -> Outcome {
    let Some(shoot) = snapshot.readable_shoot() else { return Outcome::Refused(Refusal::Stale) };
    // The probe names a cause where a failed request would only name a symptom.
    let (probed, client) =
        match probe::with_stored(snapshot, shoot, trellis_lifecycle::is_unhealthy(shoot)).await {
            Ok(outcome) => outcome,
            Err(failure) => return Outcome::Refused(Refusal::Passing(Plane::diagnose(&failure))),
        };
    let outcome = match (client, &probed.unreachable) {
        (Some(client), _) => match read_shoot(snapshot).await {
            Ok(Some(live)) if live["metadata"]["uid"] == shoot.metadata.uid => {
                let (runtime, identity) = (&snapshot.runtime, identity(&snapshot.runtime));
                let setup = snapshot.observe(&LiveReads::default(), |observed| {
                    trellis_shoot::setup(runtime, &identity, &live, observed.context)
                });
                Cluster { snapshot, client }.apply(setup).await
            }
            Ok(_) => return Outcome::Refused(Refusal::Stale),
            Err(failure) => return explain(snapshot, &Action::SetUp, &failure),
        },
        (None, Some(why)) => Err((Stage::Namespace, retried(Diagnosis::clone(why)))),
        (None, None) => return Outcome::Refused(Refusal::Stale),
    };
    let stopped = outcome.err();
    Outcome::SetUp { probed: Some(probed), stopped }
}

/// Whatever the rule says, a set-up that the cluster lets down is tried again.
fn retried(diagnosis: Diagnosis) -> Diagnosis {
    let owner = diagnosis.owner;
    diagnosis.retried_for(owner)
}

struct Cluster<'a> {
    snapshot: &'a Snapshot<'a>,
    client: Client,
}

enum Trouble {
    Request(Failure),
    /// An object of the name that we need is someone else's.
    Taken(String),
    NoOidcKind,
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        Self::Request(failure)
    }
}

impl Cluster<'_> {
    async fn apply(&self, setup: Setup) -> Result<(), (Stage, Diagnosis)> {
        let at = |stage| move |trouble| (stage, self.diagnose(trouble));
        self.namespace().await.map_err(at(Stage::Namespace))?;
        let oidc = async {
            self.provisioning_info(setup.provisioning_info).await?;
            match &setup.oidc {
                Some(issuers) => self.issuers(issuers).await,
                None => Ok(()),
            }
        };
        let oidc = oidc.await.map_err(at(Stage::Oidc));
        // No trouble with the step before may keep a removed administrator in.
        let administrators = self.administrators(&setup.administrators).await;
        oidc.and(administrators.map_err(at(Stage::Administrators)))
    }

    async fn namespace(&self) -> Result<(), Trouble> {
        let namespaces = Collection("/api/v1/namespaces".to_owned());
        if self.find(namespaces.get(NAMESPACE)).await?.is_none() {
            let namespace =
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}});
            self.send(namespaces.create(&namespace)).await?;
        }
        Ok(())
    }

    async fn provisioning_info(&self, wanted: ConfigMap) -> Result<(), Trouble> {
        let (config_maps, name) =
            (Collection(format!("/api/v1/namespaces/{NAMESPACE}/configmaps")), wanted.name_any());
        let Some(live) = self.find(config_maps.get(&name)).await? else {
            return Ok(self.send(config_maps.create(&wanted)).await.map(drop)?);
        };
        let mut live: ConfigMap = decode(&live)?;
        if live.labels().get(label::RECONCILED_BY).map(String::as_str) != Some(label::MANAGER) {
            return Err(Trouble::Taken(format!("ConfigMap {NAMESPACE}/{name}")));
        }
        let before = live.data.clone();
        live.data.get_or_insert_default().extend(wanted.data.unwrap_or_default());
        if live.data != before {
            self.send(config_maps.replace(&name, &live)).await?;
        }
        Ok(())
    }

    async fn issuers(&self, wanted: &[Value]) -> Result<(), Trouble> {
        let issuers =
            Collection("/apis/authentication.gardener.cloud/v1alpha1/openidconnects".to_owned());
        let mut live: Vec<Value> = match self.list(&issuers, label::MANAGED_BY).await {
            Err(failure) if failure.code() == Some(404) => return Err(Trouble::NoOidcKind),
            listed => listed?,
        };
        let text = |object: &Value, field: &str| {
            object["metadata"][field].as_str().unwrap_or_default().to_owned()
        };
        for issuer in wanted {
            let name = text(issuer, "name");
            match live
                .iter()
                .position(|live| text(live, "name") == name)
                .map(|index| live.swap_remove(index))
            {
                Some(live) if live["spec"] == issuer["spec"] => {}
                Some(live) => {
                    let mut changed = issuer.clone();
                    changed["metadata"] = live["metadata"].clone();
                    self.send(issuers.replace(&name, &changed)).await?;
                }
                None => match self.send(issuers.create(issuer)).await {
                    Err(failure) if failure.is_conflict() => {
                        return Err(Trouble::Taken(format!("OpenIDConnect {name}")));
                    }
                    created => _ = created?,
                },
            }
        }
        for surplus in &live {
            self.find(issuers.delete(&text(surplus, "name"), &text(surplus, "uid"), None)).await?;
        }
        Ok(())
    }

    async fn administrators(&self, wanted: &BTreeSet<String>) -> Result<(), Trouble> {
        let bindings =
            Collection("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings".to_owned());
        let live: Vec<ClusterRoleBinding> = self.list(&bindings, label::RECONCILED_BY).await?;
        let ours: Vec<_> =
            live.iter().filter(|binding| binding.role_ref.name == ADMIN_ROLE).collect();
        for name in wanted
            .iter()
            .filter(|name| !ours.iter().any(|binding| users(binding).any(|user| user == *name)))
        {
            let binding = json!({
                "apiVersion": "rbac.authorization.k8s.io/v1",
                "kind": "ClusterRoleBinding",
                "metadata": {"generateName": "admin-", "labels": {label::RECONCILED_BY: label::MANAGER}},
                "subjects": [{"apiGroup": "rbac.authorization.k8s.io", "kind": "User", "name": name}],
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": ADMIN_ROLE},
            });
            self.send(bindings.create(&binding)).await?;
        }
        for binding in ours {
            if users(binding).next().is_some() && !users(binding).any(|user| wanted.contains(user))
            {
                self.find(bindings.delete(
                    &binding.name_any(),
                    &binding.uid().unwrap_or_default(),
                    None,
                ))
                .await?;
            }
        }
        Ok(())
    }

    async fn list<T: DeserializeOwned>(
        &self,
        collection: &Collection,
        label: &str,
    ) -> Result<Vec<T>, Failure> {
        #[derive(Deserialize)]
        struct List<T> {
            items: Option<Vec<T>>,
        }
        let selector = format!("{label}={}", label::MANAGER);
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("labelSelector", &selector)
            .finish();
        Ok(decode::<List<T>>(&self.send(collection.list(&query)).await?)?.items.unwrap_or_default())
    }

    async fn send(&self, request: Request) -> Result<String, Failure> {
        let operator = self.snapshot.operator;
        request.send(&self.client, &operator.permit, operator.flags.probe_timeout).await
    }

    async fn find(&self, request: Request) -> Result<Option<String>, Failure> {
        let operator = self.snapshot.operator;
        request.find(&self.client, &operator.permit, operator.flags.probe_timeout).await
    }

    fn diagnose(&self, trouble: Trouble) -> Diagnosis {
        match trouble {
            Trouble::Request(failure) => {
                let found = self.snapshot.settings.catalogue.diagnose_error(&failure.to_string());
                let unknown = || {
                    Diagnosis::new(
                        Cause::Unclassified,
                        "set-up-failed",
                        "The cluster refused its set-up.",
                    )
                };
                retried(found.into_iter().next().unwrap_or_else(unknown))
            }
            Trouble::Taken(object) => {
                let summary =
                    format!("The {object} exists in the cluster, and was not made by Trellis.");
                Diagnosis::new(Cause::NameConflict, "set-up-name-taken", summary)
                    .needs_action_by(Owner::User)
                    .with_remedy("Delete it, or give it another name. The retry annotation then saves the wait.")
            }
            Trouble::NoOidcKind => {
                let summary = "The cluster does not serve OpenIDConnect objects, although the Shoot has the OIDC extension.";
                Diagnosis::new(Cause::ExtensionUnavailable, "set-up-without-oidc", summary)
                    .retried_for(Owner::Gardener)
                    .with_remedy(
                        "If it lasts, look at the extension shoot-oidc-service on the seed.",
                    )
            }
        }
    }
}

fn users(binding: &ClusterRoleBinding) -> impl Iterator<Item = &String> {
    binding
        .subjects
        .iter()
        .flatten()
        .filter(|subject| subject.kind == "User")
        .map(|subject| &subject.name)
}
