//! Whether what a Shoot refers to exists and is allowed.

use serde_json::Value;

use super::review::{Review, lookup};
use crate::gardener::access::Caller;
use crate::gardener::shoot::CORE;
use crate::{Api, ApiError, Json};

pub(super) async fn check(api: &Api, caller: &Caller, review: Review<'_>) -> Result<(), ApiError> {
    check_binding_change(api, caller, review).await?;
    check_binding(api, review).await?;
    check_resources(api, caller, review).await?;
    check_extensions(api, review).await?;
    check_tolerations(review)
}

pub(super) async fn check_exposure_class(api: &Api, review: Review<'_>) -> Result<(), ApiError> {
    let path = "spec.exposureClassName";
    if let Some(name) = review.new.at(path).as_str().filter(|_| review.changed(path))
        && lookup(api, &format!("{CORE}/exposureclasses/{name}")).await?.is_none()
    {
        return Err(
            review.forbidden(format!("exposureclass.core.gardener.cloud {name:?} not found"))
        );
    }
    Ok(())
}

async fn check_binding_change(
    api: &Api,
    caller: &Caller,
    review: Review<'_>,
) -> Result<(), ApiError> {
    let path = "spec.credentialsBindingName";
    let Some(old) = review.old.filter(|old| old.has(path) && review.changed(path)) else {
        return Ok(());
    };
    let (Ok(before), Ok(after)) = (binding(api, old).await?, binding(api, review.new).await?)
    else {
        return Ok(());
    };
    for (binding, when) in [(before, "previously"), (after, "newly")] {
        let [kind, namespace, name] =
            ["kind", "namespace", "name"].map(|key| binding["credentialsRef"].text(key));
        if !caller.may_get(api, kind, namespace, name).await? {
            let user = &caller.name;
            return Err(review.forbidden(format!(
                "user {user:?} is not allowed to read the {when} referenced {kind} \"{namespace}/{name}\""
            )));
        }
    }
    Ok(())
}

/// The binding that a Shoot names, or why there is none.
async fn binding(api: &Api, shoot: &Value) -> Result<Result<Value, String>, ApiError> {
    let (root, kind, group, name) = match shoot.at("spec.credentialsBindingName").as_str() {
        Some(name) => ("/apis/security.gardener.cloud/v1alpha1", "credentials", "security", name),
        None => (CORE, "secret", "core", shoot.text("spec.secretBindingName")),
    };
    let path =
        format!("{root}/namespaces/{}/{kind}bindings/{name}", shoot.text("metadata.namespace"));
    let missing = format!("{kind}binding.{group}.gardener.cloud {name:?} not found");
    Ok(lookup(api, &path).await?.ok_or(missing))
}

async fn check_binding(api: &Api, review: Review<'_>) -> Result<(), ApiError> {
    let shoot = review.new;
    let paths = ["spec.secretBindingName", "spec.credentialsBindingName"];
    let Some(path) = paths.into_iter().find(|path| shoot.has(path)) else { return Ok(()) };
    let kind = if path == paths[0] { "secret" } else { "credentials" };
    let new = match binding(api, shoot).await? {
        Ok(binding) => binding,
        Err(missing) if review.changed(path) => return Err(review.forbidden(missing)),
        Err(missing) => {
            return Err(ApiError::internal(format!(
                "could not find referenced {kind} binding: {missing}"
            )));
        }
    };
    let (wanted, found) = (shoot.text("spec.provider.type"), new.text("provider.type"));
    if wanted != found {
        return Err(review.forbidden(format!(
            "spec.provider.type: Invalid value: {wanted:?}: provider type in shoot must match \
             provider type of referenced {kind} binding: {found:?}"
        )));
    }
    if let Some(old) = review.old.filter(|old| old.has(paths[0]) && path == paths[1])
        && let Ok(old) = binding(api, old).await?
        && old.at("secretRef.name") != new.at("credentialsRef.name")
    {
        let why = "it is not allowed to change the referenced Secret when migrating from \
                   SecretBindingName to CredentialsBindingName";
        return Err(review.forbidden(why));
    }
    Ok(())
}

/// Why an object of the Shoot's namespace cannot be had, if so.
async fn absence(
    api: &Api,
    shoot: &Value,
    kind: &str,
    name: &str,
) -> Result<Option<String>, ApiError> {
    let resource = crate::api::plural(kind);
    let path = format!("/api/v1/namespaces/{}/{resource}/{name}", shoot.text("metadata.namespace"));
    Ok(lookup(api, &path).await?.is_none().then(|| format!("{resource} {name:?} not found")))
}

async fn check_resources(api: &Api, caller: &Caller, review: Review<'_>) -> Result<(), ApiError> {
    let stored = review.old.map_or(&[][..], |old| old.items("spec.resources"));
    for resource in review.new.items("spec.resources").iter().filter(|one| !stored.contains(one)) {
        let (kind, name) = (resource.text("resourceRef.kind"), resource.text("resourceRef.name"));
        if !caller.may_get(api, kind, review.new.text("metadata.namespace"), name).await? {
            return Err(review.forbidden("cannot reference a resource you are not allowed to read"));
        }
        if let Some(why) = absence(api, review.new, kind, name).await? {
            let name = resource.text("name");
            return Err(
                review.forbidden(format!("failed to resolve resource reference {name:?}: {why}"))
            );
        }
    }
    for provider in
        review.new.items("spec.dns.providers").iter().filter(|_| review.changed("spec.dns"))
    {
        if provider.at("credentialsRef.kind") == "Secret"
            && let Some(why) =
                absence(api, review.new, "Secret", provider.text("credentialsRef.name")).await?
        {
            return Err(review.forbidden(format!(
                "failed to resolve credentials reference of type Secret: {why}"
            )));
        }
    }
    let path = "spec.kubernetes.kubeAPIServer.structuredAuthentication.configMapName";
    match missing_config_map(api, review, path).await? {
        Some(why) => Err(review.forbidden(format!(
            "failed to resolve structured authentication config map reference: {why}"
        ))),
        None => Ok(()),
    }
}

async fn missing_config_map(
    api: &Api,
    review: Review<'_>,
    path: &str,
) -> Result<Option<String>, ApiError> {
    if review.new.has(path) && review.changed(path) {
        return absence(api, review.new, "ConfigMap", review.new.text(path)).await;
    }
    Ok(None)
}

/// A webhook of Gardener's own, which answers 422 without causes.
pub(super) async fn check_audit_policy(api: &Api, review: Review<'_>) -> Result<(), ApiError> {
    let path = "spec.kubernetes.kubeAPIServer.auditConfig.auditPolicy.configMapRef.name";
    let Some(why) = missing_config_map(api, review, path).await? else { return Ok(()) };
    let message = format!(
        "admission webhook \"audit-policies.gardener.cloud\" denied the request: referenced audit \
         policy ConfigMap {}/{} does not exist: {why}",
        review.new.text("metadata.namespace"),
        review.new.text(path),
    );
    Err(ApiError::new(422, "Invalid", message))
}

async fn check_extensions(api: &Api, review: Review<'_>) -> Result<(), ApiError> {
    let shoot = review.new;
    let mut used = vec![
        (
            "Infrastructure",
            "provider",
            "spec.provider.type".to_owned(),
            shoot.text("spec.provider.type"),
        ),
        (
            "Network",
            "networking",
            "spec.networking.type".to_owned(),
            shoot.text("spec.networking.type"),
        ),
    ];
    used.extend(shoot.items("spec.extensions").iter().enumerate().map(|(index, extension)| {
        ("Extension", "extension", format!("spec.extensions[{index}].type"), extension.text("type"))
    }));
    for pool in review.pools() {
        for (index, runtime) in pool.new.items("cri.containerRuntimes").iter().enumerate() {
            let field = pool.field(&format!("cri.containerRuntimes[{index}].type"));
            used.push(("ContainerRuntime", "container runtime", field, runtime.text("type")));
        }
        let image = "machine.image.name";
        used.push((
            "OperatingSystemConfig",
            "operating system",
            pool.field(image),
            pool.new.text(image),
        ));
    }

    let registrations =
        api.list(&format!("{CORE}/controllerregistrations?resourceVersion=0")).await?;
    let registered: Vec<_> =
        registrations.iter().flat_map(|one| one.items("spec.resources")).collect();
    used.retain(|(kind, _, _, name)| {
        !name.is_empty()
            && !registered.iter().any(|one| one["kind"] == *kind && one["type"] == *name)
    });
    let bullets = used.iter().map(|(_, what, path, name)| {
        format!("\t* given Shoot uses non-registered {what} type: {path} ({name:?})\n")
    });
    let bullets: String = bullets.collect();
    match used.len() {
        0 => Ok(()),
        1 => Err(review.forbidden(format!("1 error occurred:\n{bullets}\n"))),
        count => Err(review.forbidden(format!("{count} errors occurred:\n{bullets}\n"))),
    }
}

fn check_tolerations(review: Review) -> Result<(), ApiError> {
    let allowed = review.project.items("spec.tolerations.whitelist");
    let allowed: Vec<_> = allowed.iter().map(|toleration| toleration.text("key")).collect();
    let stored = review.old.map_or(&[][..], |old| old.items("spec.tolerations"));
    let refused: Vec<_> = (review.new.items("spec.tolerations").iter().enumerate())
        .filter(|(_, toleration)| !stored.contains(toleration) && !allowed.contains(&toleration.text("key")))
        .map(|(index, _)| {
            let allowed = allowed.join(" ");
            format!("spec.tolerations[{index}]: Forbidden: only the following tolerations are allowed: [{allowed}]")
        })
        .collect();
    if refused.is_empty() {
        return Ok(());
    }
    Err(review.forbidden(format!(
        "error while validating tolerations against allowlist: [{}]",
        refused.join(" ")
    )))
}
