//! `options`, `new`, `kubeconfig` and `import`, and `check` in CI.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use trellis_e2e::*;

use super::{GARDENER, assert_says, trellis};

#[tokio::test]
async fn a_cluster_is_ordered_used_and_imported_again() {
    let world = World::start().await;
    let offered =
        trellis(&world, &format!("options {GARDENER} -o json")).await.exits_with(0).json();
    assert_eq!(offered.items("providers").len(), 6);
    for offer in offered.items("providers") {
        let (provider, region) = (offer.text("provider"), offer.text("regions.0.name"));
        let words = format!("new {provider} --provider {provider} --region {region} {GARDENER}");
        world.write(&format!("new/{provider}.yaml"), trellis(&world, &words).await.success());
    }
    trellis(&world, &format!("check new --server {GARDENER}")).await.success();
    let words = format!("new a --provider aws --region eu-west-2 --binding gcp-account {GARDENER}");
    assert_says(&trellis(&world, &words).await.exits_with(1).stderr, &["Use one of aws-account"]);

    world.gardener().hold("azure");
    world.kubectl(&["apply", "--filename=new/azure.yaml"]).await.success();
    let early = trellis(&world, "kubeconfig azure").await.exits_with(1);
    assert_says(&early.stderr, &["no kubeconfig yet", "Next: kubectl trellis explain azure"]);
    world.gardener().release("azure");
    world.wait_for_state("azure", "Ready").await;
    kubeconfig_is_printed_and_saved(&world, "azure").await;

    // The Runtime is lost, and the Shoot still has its annotations.
    let before = world.shoot("azure").await;
    world.operator.kill();
    world.patch("azure", json!({"metadata": {"finalizers": null}})).await;
    world.delete_and_wait("azure").await;
    let imported = trellis(&world, &format!("import azure {GARDENER}")).await.exits_with(0);
    assert_says(&imported.stderr, &["azure: made for a Runtime already"]);
    assert_eq!(world.shoot("azure").await, before, "import writes nothing");
    world.write("imported.yaml", imported.stdout);
    world.kubectl(&["apply", "--filename=imported.yaml"]).await.success();
    let uid = world.runtime("azure").await.text("metadata.uid").to_owned();
    world.operator.start().await;
    let adopted = |shoot: &Value| shoot.annotation(&format!("{GROUP}/runtime-uid")) == Some(&uid);
    assert_eq!(world.wait_for_shoot("azure", "its Runtime", adopted).await["spec"], before["spec"]);
    world.wait_for_state("azure", "Ready").await;
}

async fn kubeconfig_is_printed_and_saved(world: &World, name: &str) {
    let stored = world.stored_kubeconfig(name).await.unwrap();
    let printed = trellis(world, &format!("kubeconfig {name}")).await.exits_with(0);
    assert_eq!(printed.stdout, stored);
    let secret = world.find("secrets", &format!("kubeconfig-{name}")).await.unwrap();
    assert_says(
        &printed.stderr,
        &["expires in", secret.annotation(&format!("{GROUP}/expires-at")).unwrap()],
    );

    let path = world.write("saved", "readable by all");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
    // Over another file, and then over itself.
    for flags in ["--file saved --force", "--file saved"] {
        let said = trellis(world, &format!("kubeconfig {name} {flags}")).await.success();
        assert_says(&said, &["is in saved. It expires in"]);
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    }
    world.kubectl(&["--kubeconfig=saved", "get", "nodes"]).await.success();

    let own = fs::read(world.file("kubeconfig")).unwrap();
    let refused =
        trellis(world, &format!("kubeconfig {name} --file kubeconfig")).await.exits_with(2);
    assert_says(&refused.stderr, &["--force"]);
    assert_eq!(fs::read(world.file("kubeconfig")).unwrap(), own);
}

#[tokio::test]
async fn a_kubeconfig_that_has_expired_or_runs_a_program_is_not_passed_off_as_good() {
    let world = World::builder().without_starting_the_operator().await;
    let text = include_str!("../takeover/kim.yaml").replace("NAMESPACE", world.namespace());
    let objects = documents(&text.replace("NAME", "old")).unwrap();
    let object = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
    world.apply(object("Runtime")).await;
    world.apply(object("GardenerCluster")).await;
    let store = async |user: Value, expiry: &str| {
        let own = fs::read_to_string(world.file("kubeconfig")).unwrap();
        let kubeconfig = own.as_str().with("users.0.user", user).to_string();
        let secret = object("Secret").with("data.config", BASE64_STANDARD.encode(kubeconfig));
        world.apply(secret.with_annotation(&format!("{GROUP}/expires-at"), expiry)).await;
        trellis(&world, "kubeconfig old").await
    };

    let token = json!({"token": "example"});
    assert_says(&store(token.clone(), "").await.exits_with(0).stderr, &["no recorded expiry"]);
    assert_says(&store(token, "2020-01-01T00:00:00Z").await.exits_with(1).stderr, &["expired"]);
    let refused = store(json!({"exec": {"command": "true"}}), "").await.exits_with(2);
    assert_says(&refused.stderr, &["it sets exec"]);
    assert_eq!(refused.stdout, "");
}

#[tokio::test]
async fn sarif_is_valid_by_its_published_schema() {
    let folder = tempfile::TempDir::new().unwrap();
    let odd = folder.path().join("100% größer #1.yaml");
    fs::write(&odd, "kind: [").unwrap();
    let warned = folder.path().join("warned.json");
    fs::write(&warned, minimal("a").with("spec.shoot.networking.dualStack", true).to_string())
        .unwrap();
    let validate = async |log: &Value| {
        let path = folder.path().join("log.json");
        fs::write(&path, log.to_string()).unwrap();
        let schema = checkout().join(".tools/sarif-schema-2.1.0.json");
        // The schema's pattern for a language has a stray `]`, which the default dialect refuses.
        let flags = ["--regex-variant=python", "--schemafile"];
        run(tool("check-jsonschema").args(flags).arg(schema).arg(path)).await
    };
    let check = async |files: &[&std::path::Path]| {
        let mut command = tokio::process::Command::new(binary("kubectl-trellis"));
        run(command.current_dir(checkout()).args(["check", "-o=sarif"]).args(files)).await
    };

    let clean = check(&["config/samples/aws.yaml".as_ref()]).await.exits_with(0).json();
    validate(&clean).await.success();
    let log = check(&["config/samples/broken".as_ref(), &odd, &warned]).await.exits_with(2).json();
    assert_says(&log.to_string(), &["volume-size-unit", "manifest-unreadable", "manifest-warning"]);
    validate(&log).await.success();

    let region = "runs.0.results.0.locations.0.physicalLocation.region";
    let refused = validate(&log.with(&format!("{region}.startLine"), 0)).await.exits_with(1);
    assert_says(&refused.stdout, &["startLine"]);
}
