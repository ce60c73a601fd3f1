//! The inputs of `make bench-diagnose`.
//!
//! `bench_input log BYTES` prints the system log of a troubled node, the same on every run.
//! `bench_input near-matches BYTES FILE…` prints errors made of pieces of the examples in rule files.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use serde::Deserialize;
use serde_json::Value;

/// Each line with its share in a thousand. `#` stands for a digit and `%` for a hexadecimal one.
const LINES: [(u32, &str); 16] = [
    (
        170,
        r#"kubelet[812]: I0304 09:1#:##.###### 812 reconciler_common.go:251] "operationExecutor.VerifyControllerAttachedVolume started for volume \"kube-api-access-%%%%%\" (UniqueName: \"kubernetes.io/projected/%%%%%%%%-%%%%-%%%%-%%%%-%%%%%%%%%%%%\") pod \"web-%%%%%%%%%-%%%%%\"" pod="shop/web-%%%%%""#,
    ),
    (
        150,
        r#"containerd[640]: time="2026-03-04T09:1#:##.#########Z" level=info msg="StartContainer for \"%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%\" returns successfully""#,
    ),
    (
        130,
        r#"kubelet[812]: I0304 09:1#:##.###### 812 kubelet.go:2461] "SyncLoop (PLEG): event for pod" pod="shop/cart-%%%%%" event={"ID":"%%%%%%%%-%%%%-%%%%-%%%%-%%%%%%%%%%%%","Type":"ContainerStarted"}"#,
    ),
    (
        120,
        r#"ingress[2210]: 192.0.2.## - - "GET /api/v1/items/#####?page=# HTTP/1.1" 200 #### "-" "Mozilla/5.0 (X11; Linux x86_64)" 0.0## [shop-web-80] %%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%"#,
    ),
    (
        110,
        r#"manager[1904]: {"level":"info","ts":"2026-03-04T09:1#:##Z","msg":"Reconciliation finished","controller":"machine","namespace":"default","name":"alpha-md-0-%%%%%","reconcileID":"%%%%%%%%-%%%%-%%%%-%%%%-%%%%%%%%%%%%"}"#,
    ),
    (
        90,
        "systemd[1]: run-containerd-runc-k8s.io-%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%-runc.%%%%%%.mount: Deactivated successfully.",
    ),
    (
        60,
        "calico-node[1433]: [INFO][##] felix/summary.go 100: Summarising ## dataplane reconciliation loops over 1m#.#s: avg=#ms longest=##ms (resync-filter-v4)",
    ),
    (
        50,
        "kernel: [#####.######] IPv6: ADDRCONF(NETDEV_CHANGE): cali%%%%%%%%%%%: link becomes ready",
    ),
    (
        40,
        r#"etcd[1102]: {"level":"info","caller":"mvcc/kvstore_compaction.go:66","msg":"finished scheduled compaction","compact-revision":########,"took":"1#.######ms"}"#,
    ),
    (
        20,
        r#"kubelet[812]: E0304 09:1#:##.###### 812 remote_runtime.go:432] "ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = an error occurred when try to find container \"%%%%%%%%%%%%%%%%\": not found""#,
    ),
    (
        20,
        r#"kubelet[812]: I0304 09:1#:##.###### 812 prober.go:107] "Probe failed" probeType="Readiness" pod="shop/cart-%%%%%" output="Get \"http://192.0.2.##:8080/ready\": dial tcp 192.0.2.##:8080: connect: connection refused""#,
    ),
    (
        15,
        r#"kubelet[812]: E0304 09:1#:##.###### 812 pod_workers.go:1298] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"app\" with CrashLoopBackOff: \"back-off 5m0s restarting failed container=app pod=cart-%%%%%\"""#,
    ),
    (
        10,
        r#"manager[1904]: {"level":"error","msg":"Reconciler error","error":"Operation cannot be fulfilled on machines \"alpha-%%%%%\": the object has been modified","stacktrace":"controller.(*Controller).reconcileHandler\n\t/src/controller.go:329\ncontroller.(*Controller).processNextWorkItem\n\t/src/controller.go:266"}"#,
    ),
    (
        7,
        r#"kubelet[812]: E0304 09:1#:##.###### 812 kubelet_node_status.go:544] "Error updating node status, will retry" err="Get \"https://192.0.2.7:443/api/v1/nodes/node-1?timeout=10s\": dial tcp 192.0.2.7:443: i/o timeout""#,
    ),
    (
        5,
        r#"kubelet[812]: E0304 09:1#:##.###### 812 pod_workers.go:1298] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"app\" with ImagePullBackOff: \"Back-off pulling image \\\"registry.example.com/app:1.#\\\"\"""#,
    ),
    (
        3,
        "sshd[#####]: Connection closed by authenticating user root 198.51.100.## port ##### [preauth]",
    ),
];

/// The cause, which only a reader that gets to the very end finds.
const LAST_LINE: &str = "etcd[1102]: write /var/lib/etcd/member/wal/0.tmp: no space left on device";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    match &arguments[..] {
        [what, bytes] if what == "log" => log(bytes.parse()?, &mut out)?,
        [what, bytes, files @ ..] if what == "near-matches" => {
            near_matches(bytes.parse()?, files, &mut out)?
        }
        _ => {
            return Err("usage: bench_input log BYTES | near-matches BYTES FILE…".into());
        }
    }
    Ok(out.flush()?)
}

fn log(bytes: usize, out: &mut impl Write) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let shares = LINES.iter().flat_map(|&(share, line)| (0..share).map(move |_| line));
    let lines: Vec<_> = shares.map(|line| format!("Mar  4 09:1#:## node-1 {line}\n")).collect();
    let mut written = 0;
    while written < bytes {
        let mut line = lines[random.usize(..lines.len())].clone().into_bytes();
        for byte in &mut line {
            match byte {
                b'#' => *byte = random.digit(10) as u8,
                b'%' => *byte = random.digit(16) as u8,
                _ => {}
            }
        }
        out.write_all(&line)?;
        written += line.len();
    }
    writeln!(out, "Mar  4 09:20:00 node-1 {LAST_LINE}")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    examples: Vec<Value>,
}

fn rules(files: &[String]) -> Result<Vec<Rule>, Box<dyn Error>> {
    let mut rules = Vec::new();
    for file in files {
        rules.extend(serde_saphyr::from_str::<Vec<Rule>>(&std::fs::read_to_string(file)?)?);
    }
    Ok(rules)
}

/// Each line is an error that holds an example with one of its words replaced, among random
/// words. No two look alike, so that none counts as a repeat.
fn near_matches(
    bytes: usize,
    files: &[String],
    out: &mut impl Write,
) -> Result<(), Box<dyn Error>> {
    let rules = rules(files)?;
    let examples = rules.iter().flat_map(|rule| &rule.examples);
    let examples: Vec<_> = examples.filter_map(|it| it.as_str().or(it["text"].as_str())).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut written = 0;
    while written < bytes {
        let filler: Vec<String> =
            (0..7).map(|_| (0..random.usize(3..9)).map(|_| random.lowercase()).collect()).collect();
        let mut words: Vec<_> =
            examples[random.usize(..examples.len())].split_whitespace().collect();
        let replaced = random.usize(..words.len());
        words[replaced] = &filler[0];
        let (before, example, after) =
            (filler[1..4].join(" "), words.join(" "), filler[4..].join(" "));
        let line = format!(
            "Mar  4 09:12:44 node-1 manager[1904]: E0304 09:12:44.120033 1904 controller.go:329] {before}: {example} {after}\n"
        );
        out.write_all(line.as_bytes())?;
        written += line.len();
    }
    Ok(())
}
