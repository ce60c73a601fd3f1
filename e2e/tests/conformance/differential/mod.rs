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

use self::judges::{Enough, Judges};
use self::report::{Report, is_refusal};
use crate::import::assert_every_shoot_imports;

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
    let runtimes = judges.operate(cases.iter().map(|case| &case.runtime), Enough::Stored).await;
    report.compare_status(&verdicts, &runtimes);
    report.finish();
    // Adopting some 200 Shoots again takes minutes, so `make soak` does it.
    if std::env::var_os("TRELLIS_SOAK").is_some() {
        assert_every_shoot_imports(&judges.real).await;
    }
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
    for base in
        judges.operate(cases.iter().map(|case| &case.base), Enough::Reconciled).await.values()
    {
        assert_eq!(base.state(), "Ready", "{base:#}");
    }

    let verdicts = judges.judge_updates(&cases).await;
    report.compare_offline(&verdicts);
    report.compare_simulated(&verdicts);

    let runtimes = judges.operate(cases.iter().map(|case| &case.runtime), Enough::Reconciled).await;
    report.compare_status(&verdicts, &runtimes);
    report.finish();
    assert_every_shoot_imports(&judges.real).await;
}
