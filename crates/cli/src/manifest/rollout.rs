//! A RuntimeRollout in a file, and its faults at their lines.

use std::path::Path;

use anyhow::bail;
use kube::ResourceExt;
use trellis_api::rollout::RuntimeRollout;
use trellis_rollout::Rules;

use super::document::read_all;
use super::runtime::Fault;
use super::schema;

/// The one rollout at `path`. A misspelt key is a fault: without it, a selector may match everything.
pub(crate) fn read_rollout(
    path: &Path,
) -> anyhow::Result<Result<(RuntimeRollout, Rules), Vec<Fault>>> {
    let mut documents = read_all(&[path.to_owned()])?;
    documents.retain(|document| document.kind() == "RuntimeRollout");
    let document = match &mut documents[..] {
        [only] => only,
        [] => bail!("there is no RuntimeRollout in {}", path.display()),
        several => {
            bail!("{} has {} RuntimeRollouts; plan one at a time", path.display(), several.len())
        }
    };
    let schema = schema::of::<RuntimeRollout>();
    let (mended, findings) = schema::check(&mut document.root, &document.source.text, &schema);
    if !findings.is_empty() {
        let name = mended["metadata"]["name"].as_str().unwrap_or_default();
        let faults = findings.into_iter();
        let faults = faults.map(|it| Fault::new(it.diagnosis, name.to_owned(), document, it.span));
        return Ok(Err(faults.collect()));
    }
    let rollout: RuntimeRollout =
        serde_path_to_error::deserialize(mended).map_err(|error| document.undecodable(&error))?;
    Ok(match Rules::of(&rollout.spec) {
        Ok(rules) => Ok((rollout, rules)),
        Err(fault) => {
            let span = document.root.locate(fault.field.as_deref().unwrap_or_default());
            Err(vec![Fault::new(*fault, rollout.name_any(), document, span)])
        }
    })
}
