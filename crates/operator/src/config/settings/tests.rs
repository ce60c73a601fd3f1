use std::fs;

use serde_json::json;
use tempfile::TempDir;
use trellis_api::Cause;

use super::*;

struct Folder(TempDir);

impl Folder {
    /// Good files for the project `demo`.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::create_dir(folder.0.path().join("rules")).unwrap();
        folder.write("config.json", &config("demo", "1.30"));
        folder.write("tenants.json", "{}");
        folder.write("kubeconfig", &kubeconfig("garden-demo", "first"));
        folder.write("rules/own.yaml", &rule("GadgetsExhausted", "QuotaExceeded"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.0.path().join(name)).unwrap();
    }

    fn start(&self, arguments: &[&str]) -> Result<Loader, String> {
        let at = |flag, name| format!("--{flag}={}", self.0.path().join(name).display());
        let paths = [
            at("converter-config-filepath", "config.json"),
            at("gardener-kubeconfig-path", "kubeconfig"),
            at("rules-path", "rules"),
        ];
        let flags = Flags::read(paths.iter().map(String::as_str).chain(arguments.iter().copied()));
        let flags = flags.unwrap();
        Loader::start(flags.clone(), Metrics::new(flags.metrics()))
            .map_err(|error| format!("{error:#}"))
    }
}

fn reconnected(before: &Settings, after: &Settings) -> bool {
    !Arc::ptr_eq(&before.gardener, &after.gardener)
}

fn config(project: &str, version: &str) -> String {
    let issuer = json!({"clientID": "c", "issuerURL": "https://login.example.com",
        "groupsClaim": "groups", "usernameClaim": "sub", "usernamePrefix": "-", "signingAlgs": ["RS256"]});
    let config = json!({"cluster": {"defaultSharedIASTenant": issuer}, "converter": {
        "kubernetes": {"defaultVersion": version, "defaultOperatorOidc": issuer},
        "machineImage": {"defaultName": "gardenlinux", "defaultVersion": "1592.4.0"},
        "gardener": {"projectName": project},
        "auditLogging": {"policyConfigMapName": "policy", "tenantConfigPath": "tenants.json"},
    }});
    config.to_string()
}

fn kubeconfig(namespace: &str, token: &str) -> String {
    format!(
        "current-context: garden\n\
         contexts: [{{name: garden, context: {{cluster: c, user: u, namespace: {namespace}}}}}]\n\
         clusters: [{{name: c, cluster: {{server: 'http://127.0.0.1:1'}}}}]\n\
         users: [{{name: u, user: {{token: {token}}}}}]\n"
    )
}

fn rule(code: &str, cause: &str) -> String {
    let id = code.to_lowercase();
    format!("- {{id: {id}, cause: {cause}, codes: [{code}], summary: Something is used up.}}\n")
}

fn cause_of(loader: &Loader, text: &str) -> Cause {
    loader.settings.catalogue.diagnose_error(text)[0].cause
}

#[tokio::test]
async fn the_project_is_the_flags_else_the_configurations_else_the_kubeconfigs() {
    let folder = Folder::new();
    let config = folder.start(&[]).unwrap().settings.config;
    let cases = [
        ("only the flag", Some("flag"), false, "garden-context", Some("flag")),
        ("the flag agrees", Some("demo"), true, "garden-context", Some("demo")),
        ("the configuration", None, true, "garden-context", Some("demo")),
        ("the kubeconfig", None, false, "garden-context", Some("context")),
        ("a namespace that is no project's", None, false, "default", None),
    ];
    for (situation, flag, configured, namespace, expected) in cases {
        let flags =
            Flags::read(flag.map(|name| format!("--gardener-project-name={name}"))).unwrap();
        let config = if configured { config.clone() } else { Config::default() };
        let mut garden = kube::Config::new("http://127.0.0.1:1".parse().unwrap());
        garden.default_namespace = namespace.to_owned();
        assert_eq!(named_project(&flags, &config, &garden).unwrap(), expected, "{situation}");
    }
}

#[tokio::test]
async fn a_start_with_bad_settings_names_what_is_wrong() {
    let cases: [(&str, &[&str]); 4] = [
        ("--gardener-project-name=other", &["\"other\"", "projectName is \"demo\""]),
        ("--api-server-acl-enabled", &["config.json", "acl.configMapName"]),
        ("--rules-path=/absent/rules", &["--rules-path /absent/rules"]),
        (
            "--converter-config-filepath=/absent/config --gardener-kubeconfig-path=/absent/garden",
            &["/absent/config", "--gardener-kubeconfig-path /absent/garden"],
        ),
    ];
    for (line, hints) in cases {
        let error = Folder::new().start(&line.split(' ').collect::<Vec<_>>()).err().expect(line);
        assert!(hints.iter().all(|hint| error.contains(hint)), "{line}: {error}");
    }
}

#[tokio::test]
async fn only_a_default_configuration_that_was_never_there_may_be_absent() {
    let flags = Flags::read([""; 0]).unwrap();
    assert_eq!(read_config(&flags, &mut Files::default(), true).unwrap(), Config::default());
    assert!(read_config(&flags, &mut Files::default(), false).is_err());
}

#[tokio::test]
async fn errors_never_quote_a_kubeconfig() {
    let with_user = |user: &str| kubeconfig("garden-demo", "t").replace("{token: t}", user);
    let cases = [
        ("broken YAML", with_user("{token: [hunter2}"), "line 4"),
        ("a value of the wrong type", "users: hunter2".to_owned(), "line 1"),
        (
            "a key that is none",
            with_user("{client-certificate-data: hunter2, client-key-data: hunter2}"),
            "unusable",
        ),
        ("an empty file", String::new(), "current context"),
    ];
    for (situation, text, hint) in cases {
        let folder = Folder::new();
        folder.write("kubeconfig", &text);
        let error = folder.start(&[]).err().expect(situation);
        assert!(error.contains(hint) && !error.contains("hunter2"), "{situation}: {error}");
    }
}

#[tokio::test]
async fn a_good_change_is_picked_up_once_and_any_other_leaves_the_settings_alone() {
    let tenant =
        json!({"tenantID": "t", "serviceURL": "https://log.example.com", "secretName": "s"});
    let tenants = json!({"aws": {"eu-1": tenant}}).to_string();
    let cases = [
        ("the same content again", "config.json", Some(config("demo", "1.30")), (0, false)),
        ("a new default", "config.json", Some(config("demo", "1.31")), (1, false)),
        ("a file that the configuration names", "tenants.json", Some(tenants), (1, false)),
        ("a rotated credential", "kubeconfig", Some(kubeconfig("garden-demo", "next")), (1, true)),
        ("half a configuration", "config.json", Some("{".to_owned()), (0, false)),
        ("half a file that it names", "tenants.json", Some("{".to_owned()), (0, false)),
        ("half a kubeconfig", "kubeconfig", Some("users: [".to_owned()), (0, false)),
        ("another project", "config.json", Some(config("other", "1.31")), (0, false)),
        ("a configuration that is gone", "config.json", None, (0, false)),
    ];
    for (situation, file, text, changes) in cases {
        let folder = Folder::new();
        let loader = folder.start(&[]).unwrap();
        let before = loader.settings.clone();
        match text {
            Some(text) => folder.write(file, &text),
            None => folder.remove(file),
        }
        let after = loader.poll().poll().settings;
        assert_eq!((after.revision, reconnected(&before, &after)), changes, "{situation}");
        assert_eq!(after.config != before.config, changes == (1, false), "{situation}");
    }
}

#[tokio::test]
async fn a_broken_configuration_holds_back_no_credential_and_counts_once_mended() {
    let folder = Folder::new();
    let loader = folder.start(&[]).unwrap();
    folder.write("config.json", "{");
    folder.write("kubeconfig", &kubeconfig("garden-demo", "next"));
    let (before, loader) = (loader.settings.clone(), loader.poll());
    assert_eq!((loader.settings.revision, reconnected(&before, &loader.settings)), (1, true));

    folder.write("config.json", &config("demo", "1.31"));
    assert_eq!(loader.poll().settings.revision, 2);
}

#[tokio::test]
async fn a_kubeconfig_may_not_move_the_operator_to_another_project() {
    let folder = Folder::new();
    let loader = folder.start(&[]).unwrap();
    let unconfigured = Settings { config: Config::default(), ..loader.settings };
    let loader = Loader { settings: unconfigured, ..loader };
    folder.write("kubeconfig", &kubeconfig("garden-other", "next"));
    assert!(!reconnected(&loader.settings.clone(), &loader.poll().settings));
}

#[tokio::test]
async fn rules_are_read_as_windows_saves_them() {
    let folder = Folder::new();
    let text = format!("\u{feff}{}", rule("WidgetsExhausted", "DiskFull").replace('\n', "\r\n"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.0.path().join("rules/MORE.YAML"), bytes).unwrap();
    assert_eq!(cause_of(&folder.start(&[]).unwrap(), "WidgetsExhausted"), Cause::DiskFull);

    fs::write(folder.0.path().join("rules/MORE.YAML"), b"#\n# caf\xe9\n").unwrap();
    let refusal = folder.start(&[]).err().unwrap();
    assert!(refusal.contains("MORE.YAML: line 2 is neither UTF-8 nor UTF-16"), "{refusal}");
}

#[tokio::test]
async fn a_rule_file_that_breaks_keeps_its_last_good_rules_while_the_others_change() {
    let folder = Folder::new();
    let loader = folder.start(&[]).unwrap();
    assert_eq!(cause_of(&loader, "GadgetsExhausted"), Cause::QuotaExceeded);

    folder.write("rules/own.yaml", &rule("GadgetsExhausted", "NoSuchCause"));
    let partly_good = rule("WidgetsExhausted", "DiskFull") + &rule("Sprockets", "NoSuchCause");
    folder.write("rules/new.yml", &partly_good);
    folder.write("rules/own.yaml~", &rule("GadgetsExhausted", "DiskFull"));
    let mut loader = loader.poll();
    assert_eq!(cause_of(&loader, "GadgetsExhausted"), Cause::QuotaExceeded);
    assert_eq!(cause_of(&loader, "WidgetsExhausted"), Cause::DiskFull);
    let broken = loader.rules.read().unwrap().1.join("\n");
    assert!(broken.contains("gadgetsexhausted") && broken.contains("sprockets"), "{broken}");

    folder.remove("rules/own.yaml");
    assert_eq!(cause_of(&loader.poll(), "GadgetsExhausted"), Cause::Unclassified);
}
