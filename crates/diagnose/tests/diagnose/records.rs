//! Whole logs, tables and fragments: what counts as a failure, and what is shown of it.

use trellis_api::Cause::{self, *};
use trellis_diagnose::{Catalogue, Incident, Report};

use crate::cases::all_cases;
use crate::{causes, fixture, incident_of};

const OWN_ERROR: &str = "ACME-IPAM-4711: address pool is frozen";
const DISK_FULL: &str = "write /var/lib/etcd/wal: no space left on device";

fn report_of(text: &str) -> Report {
    let catalogue = Catalogue::builtin();
    let mut incident = Incident::new(&catalogue);
    incident.read_named("log", text.as_bytes()).unwrap();
    incident.report()
}

#[test]
fn text_that_shows_a_failure_gets_a_diagnosis() {
    let cases = [
        "NAME             READY  SEVERITY  REASON  SINCE  MESSAGE\nCluster/a        True                     9m\n└─Machine/a-0    False  Error     Failed  9m",
        "Machine/a-0  False  Error  Odd  9m",
        "Unit   Workload  Agent  Machine  Message\ndb/0*  blocked   idle   0        Needs a relation",
        "NAME   READY   UP-TO-DATE   AGE\nweb    1/3     3            9m",
        "NAME      AVAILABLE   DEGRADED   SINCE\ningress   True        True       9m",
        "  Type    Status  Reason\n  Synced  False   Odd",
        "Conditions:\n  Last Transition Time:  2026-03-04T09:12:44Z\n  Reason:                Odd\n  Status:                False\n  Type:                  Ready",
        "{\n    \"lastTransitionTime\": \"2026-03-04T09:12:44Z\",\n    \"status\": \"True\",\n    \"type\": \"Degraded\"\n}",
        "Mar  4 09:12:44 n1 kubelet[8]: E0304 09:12:44.120033 8 a.go:1] the moon is wrong",
        "W0304 09:12:44.120033 1 a.go:1] giving up on the moon",
        "2026-03-04T09:12:44Z\tERROR\tsetup\tthe moon is wrong",
        "api error Moonstruck: try later",
        "kind: Shoot\nstatus:\n  lastOperation: {type: Reconcile, state: Error, description: observed generation outdated (0/1)}",
        OWN_ERROR,
        "NAME   PHASE          AGE\na-0    Running        3h\na-1    Provisioning   3h",
        "TASK [probe] ***\nfatal: [a]: FAILED! => {\"rc\": 1}\n...ignoring",
        "Error: the object has been modified; please apply your changes to the latest version",
        "E: the package cache is odd",
    ];
    let missed: Vec<_> = cases.into_iter().filter(|text| incident_of([text]).is_empty()).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn healthy_output_is_read_and_gets_none() {
    let cases = [
        "NAME          READY   STATUS      RESTARTS   AGE\nerror-pages   1/1     Running     0          9m\nmigrate-1     0/1     Completed   0          9m",
        "NAME           READY  SEVERITY  REASON            SINCE\nCluster/a      True                                9m\n└─Machine/a-0  False  Info      WaitingForNodeRef  1m",
        "NAME      AVAILABLE   PROGRESSING   DEGRADED\ningress   True        False         False",
        "- type: DiskPressure\n  status: 'False'\n  message: 'was: no space left on device'\n- type: Ready\n  status: 'True'",
        "E0304 09:12:44.1 8 node.go:9] Unable to register node: dial tcp 192.0.2.7:443: i/o timeout\nI0304 09:12:50.1 8 node.go:12] Successfully registered node",
        "level=error msg=\"failed to renew the lease\" name=a-1\nlevel=info msg=\"lease renewed successfully\" name=a-1",
        "W0304 09:12:44.1 1 a.go:1] failed to load the cache, will retry\nI0304 09:12:45.1 1 a.go:2] Serving",
        "PLAY RECAP ***\nnode-1 : ok=412 changed=80 unreachable=0 failed=0",
        "TASK [probe] ***\nfatal: [a]: FAILED! => {\"rc\": 1}\n...ignoring\nTASK [next] ***\nchanged: [a]\nPLAY RECAP ***\na : ok=2 failed=0",
        "a.b: Still creating... [10s elapsed]\na.b: Creation complete after 12s",
        "vpc:vpc-1 still has dependencies, will retry\nvpc:vpc-1 ok\nDeleted cluster: \"a\"",
    ];
    for text in cases {
        let report = report_of(text);
        assert!(report.findings.is_empty() && !report.inputs[0].is_unread(), "{text}\n{report:#?}");
    }
}

#[test]
fn text_of_no_known_form_is_unread() {
    for text in
        ["Der Knoten ist nicht bereit.", "lorem ipsum\ndolor sit amet", "<html><body>7</body>"]
    {
        let report = report_of(text);
        assert!(report.findings.is_empty() && report.inputs[0].is_unread(), "{text}\n{report:#?}");
    }
}

#[test]
fn output_that_ends_in_a_wait_is_not_healthy() {
    let cases = [
        "[certs] Generated the key.\n[apiclient] Created a client, waiting for the control plane",
        "a.b: Creation complete after 1s\na.c: Still creating... [25m10s elapsed]",
        "deployment.apps/a configured\nWaiting for deployment \"a\" rollout to finish",
        "The cluster was not created.",
        "I0304 09:12:44.1 1 a.go:1] The machine has no address yet",
    ];
    for text in cases {
        assert!(report_of(text).inputs[0].is_unread(), "{text}");
    }
}

#[test]
fn a_nodes_taints_count_though_they_are_in_its_spec() {
    let node = |key: &str| {
        let taints = format!("[{{key: {key}, effect: NoSchedule}}]");
        causes(&incident_of([format!(
            "kind: Node\nmetadata: {{name: a}}\nspec: {{taints: {taints}}}"
        )]))
    };
    assert_eq!(node("node.cloudprovider.kubernetes.io/uninitialized"), [CloudControllerMissing]);
    assert_eq!(node("node-role.kubernetes.io/control-plane"), []);
}

#[test]
fn an_unknown_error_is_kept_beside_a_known_one() {
    let flow = format!(r#"[task "a" failed: {OWN_ERROR} task "b" failed: {DISK_FULL}]"#);
    let cases: [(String, &[Cause]); 6] = [
        (OWN_ERROR.into(), &[Unclassified]),
        (format!("{OWN_ERROR}\n{DISK_FULL}"), &[DiskFull, Unclassified]),
        (
            format!("level=error msg=\"{DISK_FULL}\"\nlevel=error msg=\"{OWN_ERROR}\""),
            &[DiskFull, Unclassified],
        ),
        (flow, &[DiskFull, Unclassified]),
        (
            format!("machine codes error: code = [ResourceExhausted] message = [{OWN_ERROR}]"),
            &[Unclassified],
        ),
        (format!("{}\n{OWN_ERROR}", fixture("noise.log")), &[Unclassified]),
    ];
    for (text, expected) in cases {
        for found in [incident_of([&text]), Catalogue::builtin().diagnose_error(&text)] {
            assert_eq!(causes(&found), expected, "{text}\n{found:#?}");
            let unknown = found.iter().find(|it| it.cause == Unclassified).unwrap();
            assert_eq!(unknown.evidence, OWN_ERROR, "{text}");
        }
    }
}

#[test]
fn evidence_is_the_error_and_has_its_line() {
    let failed = format!("Failed: {DISK_FULL}");
    let conditions = "kind: A\nmetadata: {}\nstatus:\n  conditions:\n  - {type: Ready, status: 'False'}\n  - type: Synced\n    status: 'False'\n    message: the moon is wrong";
    let cases = [
        (r#"E0304 09:12:44.1 1 a.go:1] "Reconciler error" err="1 error occurred:\n\t* the moon is in the wrong phase\n\n""#.to_owned(), "the moon is in the wrong phase", 1),
        ("level=info msg=start\nlevel=error\nlevel=error msg=\"the moon is wrong\"\nlevel=error".into(), "the moon is wrong", 3),
        (conditions.into(), "Synced False the moon is wrong", 8),
        ("- type: Synced\n  message: the moon is wrong\n  status: 'False'".into(), "the moon is wrong", 2),
        (format!("Starting\r\n\r\nStill going.\r\n{failed}\r\n"), &failed, 4),
    ];
    for (text, evidence, line) in cases {
        let found = report_of(&text).findings.remove(0);
        assert_eq!(
            (&*found.diagnosis.evidence, &*found.file, found.line),
            (evidence, "log", line),
            "{text}"
        );
    }
}

#[test]
fn a_diagnosis_uses_what_the_text_names() {
    let cases = [
        (
            "NAME    READY   STATUS             RESTARTS   AGE\nweb-1   0/1     CrashLoopBackOff   7          12m",
            "(web-1)",
        ),
        (
            r#"Shoot.core.gardener.cloud "a" is invalid: metadata.annotations[gardener.cloud/operation]: Invalid value: "x""#,
            "Correct metadata.annotations[gardener.cloud/operation] as",
        ),
        (r#"shoots.core.gardener.cloud "a" already exists"#, "adopts the Shoot a"),
        ("error cloning the template: ServerFaultCode: NoPermission", "vCenter"),
        ("Mar  4 09:12:44 n1 ipam-agent[8]: level=error msg=odd", "log of ipam-agent"),
    ];
    for (text, expected) in cases {
        let message = incident_of([text])[0].message();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn each_match_that_lost_says_why() {
    let report = report_of(&format!(
        "E0304 09:12:43.1 1 reflector.go:1] Failed to watch *v1.Pod: dial tcp 192.0.2.1:443: i/o timeout\n\
         E0304 09:12:44.1 1 a.go:1] AzureMachine a: failed to launch container\n\
         E0304 09:12:45.1 1 a.go:2] {DISK_FULL}\n\
         E0304 09:12:46.1 1 a.go:3] ImagePullBackOff"
    ));
    let all = || report.findings.iter().chain(&report.set_aside);
    let why = |rule: &str| all().find(|it| it.diagnosis.rule == rule).unwrap().lost_because.clone();
    assert_eq!(why("disk-full"), None);
    assert!(why("image-pull-failed").unwrap().contains("DiskFull can bring it about"));
    assert!(why("endpoint-timeout").unwrap().contains("passing error of a watch"));
    assert!(why("mesos-task-failed").unwrap().contains("for mesos, and the input is from azure"));
}

#[test]
fn a_client_that_hangs_up_on_a_grpc_server_is_no_failure() {
    let logged = |error| {
        let message = format!("grpc: Server.Serve failed to create ServerTransport: {error}");
        incident_of([&format!(r#"{{"level":"warn","caller":"grpclog.go:60","msg":"{message}"}}"#)])
    };
    for error in ["EOF", "read tcp 192.0.2.1:2379->192.0.2.2:4711: read: connection reset by peer"]
    {
        assert_eq!(causes(&logged(error)), [], "{error}");
    }
}

#[test]
fn noise_around_a_case_hardly_ever_changes_its_answer() {
    const ROUNDS: usize = 8;
    let noise = fixture("noise.log");
    let noise: Vec<_> = noise.lines().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut some_noise = || -> String {
        (0..random.usize(1..6))
            .map(|_| format!("{}\n", noise[random.usize(..noise.len())]))
            .collect()
    };
    // Where no cause may be named, an error in the noise is rightly the answer.
    let cases: Vec<_> = all_cases().into_iter().filter(|it| it.cause != Unclassified).collect();
    let mut changed = Vec::new();
    for case in cases.iter().flat_map(|case| [case; ROUNDS]) {
        let text = format!("{}{}\n{}", some_noise(), case.text.trim_end(), some_noise());
        let answer = incident_of([&text]).first().map(|it| it.cause);
        changed.extend((answer != Some(case.cause)).then(|| format!("{answer:?} for\n{text}")));
    }
    println!("{} of {} answers changed", changed.len(), cases.len() * ROUNDS);
    assert!(changed.len() * 50 <= cases.len() * ROUNDS, "{}", changed.join("\n"));
}

#[test]
fn aliases_may_not_multiply_a_document() {
    let levels: String = (1..5)
        .map(|n| format!("  a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
        .collect();
    let object = |spec: &str| {
        format!(
            "kind: A\nmetadata: {{name: a}}\nspec:\n  a0: &a0 x\n{spec}status: {{message: '{DISK_FULL}'}}"
        )
    };
    let is_read_as_object = |text: String| incident_of([text])[0].summary.starts_with("A a: ");
    assert!(is_read_as_object(object("  a1: [*a0, *a0]\n")));
    assert!(!is_read_as_object(object(&levels)));
}
