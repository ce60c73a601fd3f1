//! A kubelet's stand-in. It runs the image under bubblewrap as a Deployment says: with its user,
//! arguments, environment, volumes and service account, and a read-only root.
//!
//! The pod shares the test's network, so its two listeners are moved to free loopback ports.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;

use trellis_e2e::*;

use super::image::Image;
use super::workbench::Workbench;

/// The folder that holds the volumes, each at its mount path.
pub(super) const VOLUMES: &str = "volumes";

const ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// A cluster for the chart, with a Gardener project and no operator yet.
pub(super) struct Installation {
    pub(super) bench: Workbench,
    pub(super) world: World,
}

impl Installation {
    pub(super) async fn new() -> Self {
        let world = World::builder().private_server().without_starting_the_operator().await;
        let bench = Workbench::new();
        world.server().write_kubeconfig(&bench.path("kubeconfig"), world.namespace()).unwrap();
        // By name, which the image must be able to look up.
        let garden = read(&world, "operator/garden.kubeconfig").replace("127.0.0.1", "localhost");
        bench.write("garden.kubeconfig", garden);
        Self { bench, world }
    }

    /// Starts the operator as a pod of the Deployment, in place of the one that runs.
    pub(super) async fn start(&self, deployment: &str) {
        self.start_with(deployment, &[]).await;
    }

    /// The same, with the bench's files `over` those of the image, by name and path.
    pub(super) async fn start_with(&self, deployment: &str, over: &[(&str, &str)]) {
        let Self { bench, world } = self;
        world.operator.kill();
        let deployment = bench.get(&format!("deployment {deployment}")).await;
        let pod = deployment.at("spec.template.spec");
        let container = pod.at("containers.0");

        fs::remove_dir_all(bench.path(VOLUMES)).ok();
        let mut mounts = self.lay_out_volumes(pod).await;
        self.lay_out_account(pod).await;
        bench.write(&format!("{VOLUMES}/etc/hosts"), "127.0.0.1 localhost\n");
        mounts.extend([ACCOUNT, "/etc/hosts"]);
        let mounts = mounts.into_iter().map(|path| (format!("{VOLUMES}{path}"), path));
        let over = over.iter().map(|&(name, path)| (name.to_owned(), path));
        world.operator.launch_with(self.launcher(pod, mounts.chain(over).collect()).await);

        for flag in world.operator.flags().iter().filter(|flag| !flag.contains("-bind-address=")) {
            world.operator.remove_flag(flag);
        }
        for argument in container.texts("args") {
            world.operator.add_flag(argument);
        }
        world.operator.start().await;
        for probe in ["livenessProbe", "readinessProbe"] {
            let path = container.at(probe).text("httpGet.path");
            assert_eq!(world.operator.get_health(path).await.unwrap().0, 200, "{probe}");
        }
    }

    async fn launcher(&self, pod: &Value, mounts: Vec<(String, &str)>) -> Vec<OsString> {
        let (image, container) = (Image::shared().await, pod.at("containers.0"));
        let mut words = vec![trellis_sandbox::find_tool("bwrap").unwrap().into_os_string()];
        let mut add = |more: &[&str]| words.extend(more.iter().map(OsString::from));

        add(&["--die-with-parent", "--unshare-user", "--unshare-pid", "--as-pid-1"]);
        let [user, group] =
            ["runAsUser", "runAsGroup"].map(|id| pod["securityContext"][id].to_string());
        add(&["--uid", &user, "--gid", &group]);
        for capability in container.texts("securityContext.capabilities.drop") {
            add(&["--cap-drop", capability]);
        }

        // File by file, since mount points cannot be made in a folder that is read-only already.
        let root = image.root().display().to_string();
        let files = run(tool("find").args([&root, "-type", "f", "-printf", "/%P\n"])).await;
        for file in files.success().lines() {
            add(&["--ro-bind", &format!("{root}{file}"), file]);
        }
        for (name, path) in mounts {
            add(&["--ro-bind", &self.bench.path(&name).display().to_string(), path]);
        }
        add(&["--proc", "/proc", "--dev", "/dev"]);
        assert_eq!(container.at("securityContext.readOnlyRootFilesystem"), true);
        add(&["--remount-ro", "/", "--chdir", "/"]);

        let port = self.world.operator.control_plane.port().to_string();
        add(&["--setenv", "KUBERNETES_SERVICE_HOST", "127.0.0.1"]);
        add(&["--setenv", "KUBERNETES_SERVICE_PORT", &port]);
        add(&["--setenv", "HOSTNAME", "the-pod"]);
        for variable in container.items("env") {
            add(&["--setenv", variable.text("name"), variable.text("value")]);
        }
        assert!(!container.has("command"), "the chart leaves the program to the image");
        add(&image.config.texts("Entrypoint"));
        words
    }

    /// Gives the mount paths.
    async fn lay_out_volumes<'a>(&self, pod: &'a Value) -> Vec<&'a str> {
        let mut paths = Vec::new();
        for mount in pod.items("containers.0.volumeMounts") {
            assert!(!mount.has("subPath"), "the kubelet would never refresh {mount}");
            let volume = pod.entry("volumes", "name", mount.text("name")).unwrap();
            let data = match volume.at("configMap.name").as_str() {
                Some(name) => self.bench.get(&format!("configmap {name}")).await["data"].take(),
                None => {
                    assert_eq!(volume.text("secret.secretName"), "gardener-credentials");
                    json!({"kubeconfig": self.bench.read("garden.kubeconfig")})
                }
            };
            self.lay_out(mount.text("mountPath"), &data);
            paths.push(mount.text("mountPath"));
        }
        paths
    }

    async fn lay_out_account(&self, pod: &Value) {
        assert_ne!(pod["automountServiceAccountToken"], false);
        let request = format!("kubectl create token {}", pod.text("serviceAccountName"));
        let files = json!({
            "token": self.bench.run(&request).await.success().trim(),
            "ca.crt": read(&self.world, "servers/ca.crt"),
            "namespace": self.world.namespace(),
        });
        self.lay_out(ACCOUNT, &files);
    }

    /// Each key is a link into `..data`, which is what the kubelet swaps to make a change.
    fn lay_out(&self, path: &str, data: &Value) {
        let folder = format!("{VOLUMES}{path}");
        for (key, text) in data.as_object().unwrap() {
            self.bench.write(&format!("{folder}/..data/{key}"), text.as_str().unwrap());
            symlink(format!("..data/{key}"), self.bench.path(&folder).join(key)).unwrap();
        }
    }
}

pub(super) fn read(world: &World, name: &str) -> String {
    fs::read_to_string(world.file(name)).unwrap()
}
