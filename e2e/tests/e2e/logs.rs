//! `diagnose` on the logs of real servers.

use trellis_e2e::*;

#[tokio::test]
async fn the_logs_of_a_healthy_control_plane_give_no_diagnosis() {
    let world = World::builder().private_server().start().await;
    world.provision(minimal("alpha")).await;
    world.delete_and_wait("alpha").await;
    for log in ["servers/etcd.log", "servers/kube-apiserver.log", "operator.log"] {
        world.assert_log_is_healthy(log).await;
    }
}
