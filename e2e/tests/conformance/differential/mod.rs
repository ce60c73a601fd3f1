//! Gardener's verdict on generated Runtimes, against the plugin's, the simulated Gardener's and
//! the operator's. `TRELLIS_SEED` chooses other cases.

mod cases;
mod exceptions;
mod judges;
mod literal;
mod report;
mod schema;

use fastrand::Rng;
use trellis_e2e::*;

use self::judges::Judges;
use self::report::{Report, is_refusal};

const CREATES: usize = 400;
const UPDATES: usize = 130;

fn rng() -> Rng {
    let seed = std::env::var("TRELLIS_SEED")
        .map_or(1, |seed| seed.parse().expect("TRELLIS_SEED is a number"));
    println!("TRELLIS_SEED={seed}");
    Rng::with_seed(seed)
}

#[tokio::test]
async fn creates_get_gardeners_verdict() {
    let judges = Judges::start().await;
    let cases = cases::draw(&mut rng(), CREATES, &judges.profiles);
    let mut report = Report::default();

    let (verdicts, warned) = judges.judge_creates(&cases).await;
    report.compare_offline(&verdicts);
    report.check_fields(warned.iter().map(String::as_str));
    report.compare_simulated(&verdicts);

    // Admission is all that is compared, so nothing needs to be provisioned.
    judges.real.gardener().hold_all();
    judges.real.operator.start().await;
    let decided = |runtime: &Value, shoots: &[Value]| {
        let owner = format!("{GROUP}/runtime-id");
        runtime.state() == "Failed"
            || shoots.iter().any(|shoot| shoot.annotation(&owner) == Some(runtime.name()))
    };
    let runtimes = judges.operate(cases.iter().map(|case| &case.runtime), decided).await;
    report.compare_status(&verdicts, &runtimes);
    report.finish();
}

#[tokio::test]
async fn updates_get_gardeners_verdict() {
    let judges = Judges::start().await;
    let mut rng = rng().fork();
    let mut cases = cases::draw(&mut rng, UPDATES, &judges.profiles);
    // `render --live` finds the Shoot by its name.
    cases.retain(|case| case.runtime.at("spec.shoot.name") == case.name());
    let mut report = Report::default();

    // Some updates take a valid setting out again.
    let (as_creates, _) = judges.judge_creates(&cases).await;
    for (case, created) in cases.iter_mut().zip(as_creates) {
        let valid = created.offline.is_empty() && !is_refusal(&created.real);
        if valid && case.varies_only_pools() && rng.u8(..3) == 0 {
            case.reverse();
        }
    }
    judges.real.operator.start().await;
    let ready = |runtime: &Value, _: &[Value]| runtime.state() == "Ready";
    judges.operate(cases.iter().map(|case| &case.base), ready).await;

    let verdicts = judges.judge_updates(&cases).await;
    report.compare_offline(&verdicts);
    report.compare_simulated(&verdicts);

    let decided = |runtime: &Value, _: &[Value]| matches!(runtime.state(), "Ready" | "Failed");
    let runtimes = judges.operate(cases.iter().map(|case| &case.runtime), decided).await;
    report.compare_status(&verdicts, &runtimes);
    report.finish();
}
