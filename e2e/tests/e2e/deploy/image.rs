//! What `make image` writes. The tests in `operator` and `upgrade` run it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::sync::OnceCell;
use trellis_e2e::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) const AUTHORITIES: &str = "/etc/ssl/certs/ca-certificates.crt";

/// An image, unpacked as a container runtime would.
pub(super) struct Image {
    folder: PathBuf,
    pub(super) config: Value,
}

impl Image {
    /// The image of the built operator.
    pub(super) async fn shared() -> &'static Self {
        static IMAGE: OnceCell<Image> = OnceCell::const_new();
        let build = async || {
            let folder = TempDir::with_prefix("trellis-image-").unwrap().keep();
            trellis_sandbox::remove_at_exit(&folder).unwrap();
            let archive = pack(binary("trellis-operator").parent().unwrap(), &folder).await;
            Self::unpack(&archive, folder).await
        };
        IMAGE.get_or_init(build).await
    }

    async fn unpack(archive: &Path, folder: PathBuf) -> Self {
        fs::create_dir(folder.join("layout")).unwrap();
        run(tool("tar").current_dir(folder.join("layout")).arg("-xf").arg(archive)).await.success();
        let unpack = ["unpack", "--rootless", "--image", &format!("layout:{VERSION}"), "bundle"];
        run(tool("umoci").current_dir(&folder).args(unpack)).await.success();

        let mut image = Self { folder, config: Value::Null };
        image.config = image.json(&blob(image.manifest().at("config")))["config"].take();
        image
    }

    pub(super) fn root(&self) -> PathBuf {
        self.folder.join("bundle/rootfs")
    }

    fn manifest(&self) -> Value {
        self.json(&blob(self.json("layout/index.json").at("manifests.0")))
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&fs::read(self.folder.join(path)).unwrap()).unwrap()
    }
}

fn blob(descriptor: &Value) -> String {
    format!("layout/blobs/{}", descriptor.text("digest").replace(':', "/"))
}

async fn pack(binaries: &Path, into: &Path) -> PathBuf {
    run(&mut make("image", binaries, into)).await.success();
    into.join(format!("trellis-{VERSION}.oci.tar"))
}

#[tokio::test]
async fn the_image_has_one_program_and_public_authorities_and_is_not_roots() {
    let image = Image::shared().await;
    assert_eq!(image.config["User"], "65532:65532");
    assert_eq!(image.config["Labels"]["org.opencontainers.image.version"], VERSION);

    // Under bubblewrap the files seem to be the user's own, so only the layer shows who may read.
    let layer = image.folder.join(blob(image.manifest().at("layers.0")));
    let listing = run(tool("tar").args(["--numeric-owner", "-tvf"]).arg(layer)).await.success();
    let mut programs = Vec::new();
    for line in listing.lines() {
        let fields: Vec<_> = line.split_whitespace().collect();
        let (mode, owner, name) = (fields[0], fields[1], fields[fields.len() - 1]);
        assert!(["drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"].contains(&mode), "{line}");
        assert_eq!(owner, "0/0", "{line}");
        programs.extend((mode == "-rwxr-xr-x" && !name.contains(".so")).then_some(name));
    }
    assert_eq!(programs, ["./trellis-operator"]);

    let bundle = fs::read_to_string(image.root().join(&AUTHORITIES[1..])).unwrap();
    let public = fs::read_dir("/usr/share/ca-certificates/mozilla").unwrap().count();
    assert_eq!(bundle.lines().filter(|it| *it == "-----BEGIN CERTIFICATE-----").count(), public);
}

#[tokio::test]
async fn the_same_binary_gives_the_same_image() {
    let mut archives = Vec::new();
    for age in [0, 3600] {
        // Any program will do, and a small one is packed at once.
        let folder = TempDir::new().unwrap();
        let program = folder.path().join("trellis-operator");
        fs::copy("/bin/true", &program).unwrap();
        let built = std::time::SystemTime::now() - std::time::Duration::from_secs(age);
        fs::File::open(&program).unwrap().set_modified(built).unwrap();
        archives.push(fs::read(pack(folder.path(), folder.path()).await).unwrap());
    }
    assert!(archives[0] == archives[1], "two builds differ");
}
