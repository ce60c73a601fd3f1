//! What `make dist` writes, used outside the checkout.

use std::path::Path;
use std::{env, fs};

use tempfile::TempDir;
use trellis_e2e::*;

use super::workbench::Printed;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[tokio::test]
async fn the_release_files_agree_and_the_archive_works_as_its_readme_says() {
    let folder = TempDir::new().unwrap();
    let dist = folder.path();
    let mut pack = make("dist", binary("trellis-operator").parent().unwrap(), dist);
    pack.env("REPOSITORY_URL", "https://example.com/a/b").env("IMAGE", "example.com/a/b");
    run(pack.env("GZIP_LEVEL", "1")).await.success();

    let krew = fs::read_to_string(dist.join("trellis.yaml")).unwrap().as_str().into_value();
    let platform = krew.at("spec.platforms.0");
    let downloads = format!("https://example.com/a/b/releases/download/v{VERSION}/");
    let archive = platform.text("uri").strip_prefix(&downloads).unwrap();
    let chart = format!("trellis-{VERSION}.tgz");
    let sums = fs::read_to_string(dist.join("SHA256SUMS")).unwrap();
    assert!(sums.contains(&format!("{}  {archive}\n", platform.text("sha256"))), "{sums}");
    assert!(sums.contains(&format!("  {chart}\n")) && sums.contains("  trellis.yaml\n"), "{sums}");

    let render = ["template", &chart, "--set=gardener.project=demo"];
    let objects = run(tool("helm").current_dir(dist).args(render)).await.objects();
    let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
    let image = deployment.text("spec.template.spec.containers.0.image");
    assert_eq!(image, format!("example.com/a/b:{VERSION}"));

    run(tool("tar").current_dir(dist).args(["-xzf", archive])).await.success();
    let installed = platform.items("files").iter().map(|file| dist.join(file.text("from")));
    let installed: Vec<_> = installed.collect();
    assert!(installed.iter().all(|file| file.is_file()), "{installed:?}");
    assert!(installed.iter().any(|file| file.ends_with(platform.text("bin"))), "{installed:?}");

    follow_readme(&dist.join(archive.trim_end_matches(".tar.gz"))).await;
}

async fn follow_readme(root: &Path) {
    let readme = fs::read_to_string(root.join("README.md")).unwrap();
    let blocks: Vec<_> = readme.split("```").filter_map(|it| it.strip_prefix("sh\n")).collect();
    // A machine that has the servers, so that nothing is fetched, and no Trellis of its own.
    let servers = ["etcd", "kube-apiserver", "kubectl"].map(trellis_sandbox::find_tool);
    let servers = servers.map(|path| path.unwrap().parent().unwrap().to_owned());
    let path = env::join_paths(servers.into_iter().chain(["/usr/bin".into(), "/bin".into()]));
    let terminal = |script: &str| {
        let mut shell = tool("bash");
        shell.args(["-c", script]).current_dir(root).env_clear();
        shell.env("HOME", root).env("PATH", path.as_ref().unwrap());
        shell
    };

    // With `exec`, to end the terminal is to end the sandbox.
    let (before, last) = blocks[0].trim_end().rsplit_once('\n').unwrap();
    let mut first = terminal(&format!("set -e\n{before}\nexec {last}"));
    let log = root.join("first-terminal.log");
    let mut sandbox = Process::spawn(first.as_std_mut(), &log).unwrap();
    eventually("the sandbox", async || {
        assert!(sandbox.exit_status().is_none(), "{}", sandbox.log_tail());
        fs::read_to_string(&log).unwrap().lines().any(|line| line == "ready").then_some(())
    })
    .await;

    let script = format!("set -e\n{}set +e\n{}", blocks[1], blocks[2]);
    let said = run(&mut terminal(&script)).await.exits_with(1).stdout;
    for expected in ["minimal is ready", "no-unit is Failed", "The volume size \"50\" has no unit"]
    {
        assert!(said.contains(expected), "{expected}: {said}");
    }
}
