//! `kubeconfig`: a cluster's stored kubeconfig, and when it expires.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use kube::ResourceExt;
use kube::config::Kubeconfig;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use trellis_api::Timestamp;
use trellis_probe::Access;
use trellis_view::is_unsafe;

use crate::cluster::{Connection, ControlPlane, Scope};
use crate::manifest::STANDARD_INPUT;
use crate::output::{Console, Format, Mark, age, escape, quote, some_of};
use crate::verdict::Verdict;

/// Print a cluster's kubeconfig, or write it to a private file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis kubeconfig my-cluster --file my-cluster.kubeconfig
  kubectl --kubeconfig my-cluster.kubeconfig get nodes")]
pub(crate) struct Args {
    /// A Runtime's name, runtime id, instance id or Shoot name
    id: String,
    /// Write it to this file, which only its owner can read
    // No -f: in kubectl that names a file to read, which would be overwritten here.
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Replace the file even if it holds something other than this cluster's kubeconfig
    #[arg(long, requires = "file")]
    force: bool,
    /// Look for the Runtime in every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    let runtime = plane.find(&args.id, &Scope::everywhere_if(args.all_namespaces)).await?;
    let name = runtime.name_any();
    let explain =
        plane.suggest.trellis(&format!("explain {}", quote(&name)), runtime.namespace().as_deref());
    let stored = plane.kubeconfig(&runtime).await;
    let Some(stored) = stored.context("cannot read the Runtime's kubeconfig Secret")? else {
        console.stderr(|page| {
            page.line(format!("{} {} has no kubeconfig yet.", Mark::Bad, escape(&name)));
            page.next(&explain);
        });
        return Ok(Verdict::Problem);
    };
    // Whoever can write the Secret must not get kubectl to run a program on this machine.
    let access = Access::from_stored(&stored.content)
        .map_err(|why| anyhow!("the stored kubeconfig is refused: {}", why.evidence))?;
    let text = String::from_utf8_lossy(&stored.content);

    let left = stored.expires_at.map(|expiry| (expiry, expiry.duration_since(Timestamp::now())));
    let has_expired = left.is_some_and(|(_, left)| left.is_negative());
    let expiry = match left {
        Some((at, left)) if has_expired => format!("expired {} ago, at {at}", age(left.abs())),
        Some((at, left)) => format!("expires in {}, at {at}", age(left)),
        None => "has no recorded expiry, as KIM issued it".to_owned(),
    };
    let mark = if has_expired { Mark::Bad } else { Mark::Good };
    let summary =
        |place: &str| format!("{mark} The kubeconfig of {}{place} {expiry}.", escape(&name));

    match args.file.as_deref().filter(|path| *path != STANDARD_INPUT) {
        Some(path) => {
            let file = path.display().to_string();
            save(&text, path, args.force).with_context(|| format!("cannot write {file}"))?;
            let report = json!({
                "runtime": name,
                "file": file,
                "endpoint": access.endpoint(),
                "expiresAt": stored.expires_at.map(|expiry| expiry.to_string()),
            });
            console.show(&report, |page| {
                page.paragraph("", &summary(&format!(" is in {}. It", escape(&file))));
            })?;
        }
        None => {
            print(&text, console)?;
            console.stderr(|page| page.paragraph("", &summary("")));
        }
    }
    if has_expired {
        console.stderr(|page| page.next(&explain));
    }
    Ok(Verdict::problem_if(has_expired))
}

fn print(kubeconfig: &str, console: &Console) -> anyhow::Result<()> {
    let is_plain = !kubeconfig.contains(|c| c != '\n' && is_unsafe(c));
    match console.format().unwrap_or(Format::Yaml) {
        Format::Yaml if is_plain => console.verbatim(kubeconfig),
        format => {
            // The parser's message quotes the lines around a fault, which may hold a key.
            let parsed = serde_saphyr::from_str::<Value>(kubeconfig).ok();
            console.data(&parsed.context("the stored kubeconfig does not parse")?, format)
        }
    }
}

/// Replaces the file in one step, so the credentials never lie under an older file's permissions.
fn save(kubeconfig: &str, path: &Path, force: bool) -> anyhow::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(!path.exists() || path.is_file(), "it is not a regular file");
    if !force && path.exists() {
        check_replaceable(&fs::read(&path)?, kubeconfig)?;
    }

    // Such a file is made with the mode 0600.
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(kubeconfig.as_bytes())?;
    draft.persist(&path)?;
    Ok(())
}

/// Nothing is lost with an empty file, or with a kubeconfig of just this cluster.
fn check_replaceable(present: &[u8], kubeconfig: &str) -> anyhow::Result<()> {
    const ADVICE: &str = "name another file, or give --force";
    // Two landscapes may use one name, so the server counts too.
    let clusters = |text: &str| -> Vec<_> {
        let named = Kubeconfig::from_yaml(text).unwrap_or_default().clusters;
        named.into_iter().map(|it| (it.name, it.cluster.and_then(|it| it.server))).collect()
    };
    let ours = clusters(kubeconfig);
    let theirs = clusters(&trellis_encoding::text(present).unwrap_or_default());
    ensure!(
        present.is_empty() || !theirs.is_empty(),
        "it is not this cluster's kubeconfig; {ADVICE}"
    );
    let others = theirs.into_iter().filter(|it| !ours.contains(it));
    let others: Vec<_> = others.map(|(name, _)| name).collect();
    ensure!(others.is_empty(), "it is the kubeconfig of {}; {ADVICE}", some_of(&others, 3));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_file_or_this_clusters_kubeconfig_is_replaced_without_force() {
        let entry =
            |name, host| format!("- {{name: {name}, cluster: {{server: 'https://{host}'}}}}\n");
        let ours = format!("clusters:\n{}", entry("shop", "a.example"));
        let cases = [
            (Vec::new(), true),
            (format!("\u{feff}{ours}users: []\n").into_bytes(), true),
            (format!("{ours}{}", entry("other", "b.example")).into_bytes(), false),
            (format!("clusters:\n{}", entry("shop", "b.example")).into_bytes(), false),
            (b"kind: Runtime\n".to_vec(), false),
            (b"clusters: [".to_vec(), false),
            (b"\x89PNG\xff".to_vec(), false),
        ];
        let file = NamedTempFile::new().unwrap();
        for (present, is_replaced) in cases {
            for force in [false, true] {
                fs::write(&file, &present).unwrap();
                assert_eq!(save(&ours, file.path(), force).is_ok(), is_replaced || force);
                let expected = if is_replaced || force { ours.as_bytes() } else { &present[..] };
                assert_eq!(fs::read(&file).unwrap(), expected);
            }
        }
    }
}
