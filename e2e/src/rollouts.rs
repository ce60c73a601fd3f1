//! Writing RuntimeRollouts, and waiting for what becomes of them.

use serde_json::{Value, json};
use trellis_sandbox::Json;

use crate::{GROUP, PATIENCE, Status, World};

/// A RuntimeRollout of `change` to every Runtime, one at a time.
pub fn rollout(name: &str, change: Value) -> Value {
    json!({
        "apiVersion": format!("{GROUP}/v1alpha1"),
        "kind": "RuntimeRollout",
        "metadata": {"name": name},
        "spec": {"selector": {}, "change": change},
    })
}

impl World {
    /// Waits until a rollout's status speaks of its present generation, and passes a test.
    pub async fn wait_for_rollout(&self, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let rollout = self.find("runtimerollouts", name).await.unwrap_or_default();
            if rollout.is_current() && holds(&rollout) {
                return rollout;
            }
            let status = &rollout["status"];
            assert!(
                deadline.elapsed().is_zero(),
                "waited in vain for the rollout {name}: {status:#}"
            );
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    }

    pub async fn wait_for_phase(&self, name: &str, phase: &str) -> Value {
        self.wait_for_rollout(name, |rollout| rollout.text("status.phase") == phase).await
    }
}
