use std::fmt::Write;

use super::*;

fn read(line: &str) -> Result<Flags, String> {
    Flags::read(line.split_whitespace()).map_err(|error| error.to_string())
}

#[test]
fn switches_follow_go() {
    let cases = [
        ("absent", "", false),
        ("bare", "--leader-elect", true),
        ("one dash", "-leader-elect", true),
        ("spelled out", "-leader-elect=false", false),
        ("one of Go's other spellings", "--leader-elect=T", true),
        ("before another flag", "--leader-elect --namespace other", true),
        ("repeated, so that the last counts", "--leader-elect --leader-elect=0", false),
    ];
    for (situation, line, expected) in cases {
        assert_eq!(read(line).unwrap().leader_elect, expected, "{situation}");
    }
    assert!(read("").unwrap().audit_log_mandatory);
    assert!(!read("-audit-log-mandatory=false").unwrap().audit_log_mandatory);
}

#[test]
fn values_follow_go() {
    let cases = [
        ("joined", "--kubeconfig=a=b", Some("a=b")),
        ("the next word", "-kubeconfig file", Some("file")),
        ("a next word that looks like a flag", "--kubeconfig -file", Some("-file")),
        ("empty, as a template leaves it", "--kubeconfig=", None),
    ];
    for (situation, line, expected) in cases {
        assert_eq!(read(line).unwrap().kubeconfig, expected.map(PathBuf::from), "{situation}");
    }
}

#[test]
fn durations_follow_go() {
    let millis = |text| values::duration(text).map(|duration| duration.as_millis());
    let good = [("0", 0), ("90s", 90_000), ("1h30m", 5_400_000), ("1.5s", 1500), ("2000µs", 2)];
    for (text, expected) in good {
        assert_eq!(millis(text), Ok(expected), "{text}");
    }
    for text in ["", "5", "s", "1d", "1h30", "1..2s", "-1s", "1 s", "9999999999h"] {
        assert!(millis(text).is_err(), "{text}");
    }
}

#[test]
fn long_periods_may_be_given_in_days() {
    let hours = |text| values::days(text).map(|duration| duration.as_secs() / 3600).ok();
    assert_eq!(["30d", "36h", "0"].map(hours), [Some(720), Some(36), Some(0)]);
    assert_eq!(["d", "-1d", "1.5d", "30"].map(hours), [None; 4]);
}

#[test]
fn label_keys_must_stay_apart_as_metric_labels() {
    assert!(read("--metrics-labels=a.b,a-b").unwrap_err().contains("both become label_a_b"));
    assert!(read("--metrics-labels=team=search").unwrap_err().contains("is no label key"));
}

#[test]
fn sources_add_up_and_only_runtimes_are_sharded() {
    use values::Source::*;
    assert_eq!(read("--observe-only").unwrap().source, [Runtimes]);
    assert_eq!(read("--source cluster-api -source=shoots").unwrap().source, [ClusterApi, Shoots]);
    assert!(read("--source=capi").unwrap_err().contains("capi"));
    let sharded = read("--source=shoots --shard-name=a --shard-selector=a=b");
    assert!(sharded.unwrap_err().contains("can be sharded"));
}

#[test]
fn addresses_follow_go() {
    let host = |host: &str| Some(BindAddress::Host(host.to_owned(), 80));
    let cases = [
        (":80", Some(BindAddress::Port(80))),
        ("0", Some(BindAddress::Off)),
        ("localhost:80", host("localhost")),
        ("[::1]:80", host("::1")),
        ("80", None),
        ("::1:80", None),
        (":99999", None),
    ];
    for (text, expected) in cases {
        assert_eq!(text.parse().ok(), expected, "{text}");
    }
}

#[test]
fn selectors_follow_kubectl() {
    let good = [
        ("a==b, example.com/c != d", "a=b,example.com/c!=d"),
        ("tier in (b, a),!gone,here", "tier in (a,b),!gone,here"),
        ("tier notin(a),empty=", "tier notin (a),empty="),
    ];
    for (text, expected) in good {
        assert_eq!(selector::parse(text).unwrap().to_string(), expected);
    }
    for text in ["a in (b", "a within (b)", "a b", "a=b=c", "a,", "=b", "a>1", "!a=b"] {
        assert!(selector::parse(text).is_err(), "{text}");
    }
}

#[test]
fn repeatable_flags_add_up() {
    let flags = read(
        "--step-budget workers=30m --step-budget=SetUp=1m --loopback-only --resolve a.test=127.0.0.2",
    )
    .unwrap();
    let minutes = |count: u64| Duration::from_secs(60 * count);
    assert_eq!(
        flags.step_budget,
        [(StepName::Workers, minutes(30)), (StepName::SetUp, minutes(1))]
    );
    assert_eq!(flags.resolve, [("a.test".to_owned(), IpAddr::from([127, 0, 0, 2]))]);
}

#[test]
fn every_bad_argument_is_named_at_once() {
    let cases = [
        ("--gardener-request-timeout=3", "such as 500ms"),
        ("--minimal-rotation-time=1.5", "at most 1"),
        ("--runtime-ctrl-workers-cnt=0", "from 1"),
        ("--status-requeue-delay=0s", "longer than zero"),
        ("--leader-elect=maybe", "true or false"),
        ("--leader-elec", "'--leader-elect'"),
        ("--step-budget=Nodes=1m", "Workers"),
        ("--metrics-conditions=Ready,Helthy", "\"Helthy\" is none of"),
        ("--zap-encoder=xml", "xml"),
        ("--registry-cache-listener-port=70000", "65535"),
        ("stray", "unexpected argument"),
        ("--namespace", "a value is required"),
    ];
    let error = read(&cases.map(|(argument, _)| argument).join(" ")).unwrap_err();
    assert_eq!(error.lines().count(), cases.len(), "{error}");
    for (argument, hint) in cases {
        let name = argument.split('=').next().unwrap();
        let named = |line: &str| line.contains(name) && line.contains(hint);
        assert!(error.lines().any(named), "{argument} in:\n{error}");
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let cases = [
        ("--leader-elect-renew-deadline=15s", "shorter than --leader-elect-lease-duration"),
        ("--leader-elect-retry-period=10s", "shorter than --leader-elect-renew-deadline"),
        ("--shard-name=a", "go together"),
        ("--runtime-bootstrapper-enabled --runtime-bootstrapper-kcp-config-name=", "is required"),
        ("--shard-selector=a=b", "go together"),
        ("--gardener-ratelimiter-burst=0", "no request through"),
        ("--resolve=a.test=127.0.0.1", "needs --loopback-only"),
    ];
    for (line, hint) in cases {
        assert!(read(line).unwrap_err().contains(hint), "{line}");
    }
}

#[test]
fn help_and_version_are_no_faults() {
    for line in ["-h", "-help", "--help", "-version"] {
        assert_eq!(Flags::read([line]).unwrap_err().exit_code(), 0, "{line}");
    }
}

#[test]
fn the_manual_lists_every_flag() {
    let command = Flags::definition();
    let mut tables = String::new();
    let mut heading = None;
    for flag in command.get_arguments() {
        if heading != flag.get_help_heading() {
            heading = flag.get_help_heading();
            let title = heading.unwrap();
            write!(tables, "\n## {title}\n\n| Flag | Default | Meaning |\n|---|---|---|\n")
                .unwrap();
        }
        let (name, help) = (flag.get_long().unwrap(), flag.get_help().unwrap().to_string());
        let value = match flag.is_require_equals_set() {
            true => String::new(),
            false => format!(" {}", flag.get_value_names().unwrap()[0]),
        };
        let default = flag.get_default_values().first().map(|text| format!("`{}`", text.display()));
        let default = default.unwrap_or_default();
        let help = help.trim_end_matches('.');
        let repeatable =
            if matches!(flag.get_action(), ArgAction::Append) { " Repeatable." } else { "" };
        writeln!(tables, "| `--{name}{value}` | {default} | {help}.{repeatable} |").unwrap();
    }
    crate::generated::assert_page_ends_with("docs/flags.md", &tables);
}
