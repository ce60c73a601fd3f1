//! The image, the archive, the chart, the kustomize bases and the Argo CD script, through the tools
//! that users run.

mod admission;
mod archive;
mod argocd;
#[cfg(target_os = "linux")]
mod image;
#[cfg(target_os = "linux")]
mod operator;
#[cfg(target_os = "linux")]
mod pod;
mod protection;
mod release;
mod render;
#[cfg(target_os = "linux")]
mod upgrade;
mod workbench;
