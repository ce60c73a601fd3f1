//! What the dedicated audit log and the bootstrapper's trust bundle put on a Shoot.

use serde_json::Value;
use trellis_shoot::{AuditTenant, Extras};

use crate::support::*;

fn tenant() -> AuditTenant {
    AuditTenant::new("own".into(), "https://own.example.com".into(), "own-secret".into())
}

fn with_tenant() -> Extras {
    let mut extras = Extras::default();
    extras.audit_tenant = Some(tenant());
    extras
}

#[test]
fn a_claimed_tenant_is_written_once_and_never_taken_back() {
    for world in [World::kyma(), World::plain()] {
        let shared = world.running(&aws());
        assert!(!tenant().receives_from(&shared));

        let switch = world.update_with(&aws(), &shared, &with_tenant()).unwrap();

        assert!(tenant().is_set_in(&switch.shoot) && !switch.replaces_nodes());
        for extras in [with_tenant(), Extras::default()] {
            assert_eq!(world.update_with(&aws(), &switch.shoot, &extras).unwrap().changes, []);
        }
    }
}

#[test]
fn one_that_kim_wrote_under_the_shared_name_stays_as_it_is() {
    let world = World::kyma();
    let mut live = world.running(&aws());
    for (list, key, name, path, value) in [
        ("extensions", "type", "shoot-auditlog-service", "/providerConfig/tenantID", "own"),
        (
            "extensions",
            "type",
            "shoot-auditlog-service",
            "/providerConfig/serviceURL",
            "https://own.example.com",
        ),
        ("resources", "name", "auditlog-credentials", "/resourceRef/name", "own-secret"),
    ] {
        assert!(!tenant().is_set_in(&live), "before {path}");
        let mut entries = live["spec"][list].as_array_mut().unwrap().iter_mut();
        *entries.find(|it| it[key] == name).unwrap().pointer_mut(path).unwrap() =
            Value::from(value);
    }
    assert_eq!(world.update_with(&aws(), &live, &with_tenant()).unwrap().changes, []);
}

#[test]
fn a_trust_bundle_adds_four_switches_and_replaces_no_node() {
    let (world, mut extras) = (World::plain(), Extras::default());
    extras.trust_bundles = true;

    let plan = world.update_with(&aws(), &world.running(&aws()), &extras).unwrap();

    let settings = plan.shoot["spec"]["kubernetes"].to_string().to_lowercase();
    assert_eq!(settings.matches("clustertrustbundle").count(), 4);
    assert!(!plan.replaces_nodes());
    assert_eq!(world.update_with(&aws(), &plan.shoot, &extras).unwrap().changes, []);
}
