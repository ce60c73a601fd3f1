//! `diagnose` on the log of Gardener's own API server.

use trellis_e2e::*;

#[tokio::test]
async fn the_logs_of_a_healthy_gardener_give_no_diagnosis() {
    // The shared server's log holds the refusals that other tests provoke.
    let world = World::builder().real_gardener().private_server().start().await;
    world.provision(minimal("alpha")).await;
    for log in ["servers/gardener-apiserver.log", "servers/kube-apiserver.log", "operator.log"] {
        world.assert_log_is_healthy(log).await;
    }
}
