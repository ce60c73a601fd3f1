//! The chart, the kustomize bases and the Argo CD script, through the tools that users run.

mod admission;
mod argocd;
mod operator;
mod protection;
mod release;
mod render;
mod workbench;
