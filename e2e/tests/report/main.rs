//! `kubectl trellis report`, opened in Chromium. The pages stay in `target/tmp`, to be looked at.

mod browser;
mod fleet;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use axum::routing::get;
use tokio::net::TcpListener;
use tokio::process::Command;
use trellis_e2e::*;

use crate::browser::{Browser, DOWN, ENTER, ESCAPE, TAB};
use crate::fleet::{Fleet, MARKDOWN, ODD, SCRIPT};

/// The milliseconds from the start of the navigation until the list is on the screen.
const PAINTED: &str = "new Promise((done) => {
    const look = () => document.querySelector('main:not([hidden]), #notes > *')
        ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
        : setTimeout(look, 5);
    look();
})";

/// Runs the plugin against a server on loopback that lists the fleet.
async fn report_on(Fleet { runtimes, incidents }: Fleet, name: &str) -> PathBuf {
    let mut routes = axum::Router::new();
    for (version, kind, items) in
        [("v1", "Runtime", runtimes), ("v1alpha1", "RuntimeIncident", incidents)]
    {
        let path = format!("/apis/{GROUP}/{version}/namespaces/kcp-system/{kind}s").to_lowercase();
        let list = format!(r#"{{"kind": "{kind}List", "items": {}}}"#, Value::Array(items));
        routes = routes.route(&path, get(list));
    }
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let kubeconfig = json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "clusters": [{"name": "c", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
    });
    tokio::spawn(axum::serve(listener, routes).into_future());

    let page = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let config = page.with_extension("kubeconfig");
    fs::write(&config, kubeconfig.to_string()).unwrap();
    let mut plugin = Command::new(binary("kubectl-trellis"));
    run(plugin.env_clear().env("KUBECONFIG", config).arg("report").arg(&page)).await.success();
    page
}

/// Finds the Runtime with the odd errors by keyboard, and reads them.
async fn assert_errors_stay_text(browser: &Browser) {
    browser.press(&format!("/{ODD}")).await;
    assert_eq!(browser.count("#rows > li").await, 1);
    browser.press(&format!("{DOWN}{ENTER}")).await;
    let detail = browser.text("dialog[open]").await;
    for expected in [ODD, SCRIPT, MARKDOWN, "Steps", "ControlPlane", "History"] {
        assert!(detail.contains(expected), "{expected}\n{detail}");
    }
    assert_eq!(browser.count("dialog :is(script, img, a, strong)").await, 0);

    browser.press(&ESCAPE.to_string()).await;
    assert_eq!(browser.count("dialog[open]").await, 0);
    assert!(browser.text(":focus").await.contains(ODD), "the focus returns to the row");
    assert_eq!(browser.eval("document.title").await, "Fleet report");
    assert_eq!(browser.eval("performance.getEntriesByType('resource').length").await, 0);
    assert_eq!(browser.log().await, json!([]));
}

#[tokio::test]
async fn a_report_of_5000_runtimes_and_20000_incidents_is_small_and_whole() {
    let fleet = Fleet::generate(5000, 20_000);
    let began = Instant::now();
    let page = report_on(fleet, "large-fleet.html").await;
    let (written, bytes) = (began.elapsed(), fs::metadata(&page).unwrap().len());
    assert!(bytes < 5_000_000, "{bytes}");

    let browser = Browser::start().await;
    browser.emulate(1280, "light").await;
    browser.open(&page).await;
    let painted = browser.eval(PAINTED).await;
    println!(
        "{bytes} bytes, written in {written:.1?}, usable after {:.0} ms",
        painted.as_f64().unwrap()
    );

    assert_eq!(browser.text("#notes").await, "", "nothing was left out");
    assert_eq!(browser.text("#totals b").await, "5,000");
    let legend = "[...document.querySelectorAll('.legend b')]";
    let sum = format!("{legend}.reduce((sum, it) => sum + +it.innerText.replace(',', ''), 0)");
    assert_eq!(browser.eval(&sum).await, 20_000);
    assert_eq!((browser.count(".provider").await, browser.count(".region").await), (3, 12));
    assert_eq!(browser.count(".expiry").await, 4);
    assert!(browser.text("#levels").await.contains("%"));
    assert_errors_stay_text(&browser).await;
}

#[tokio::test]
async fn a_report_works_by_keyboard_on_a_phone_in_light_and_dark() {
    let page = report_on(Fleet::generate(60, 200), "small-fleet.html").await;
    let browser = Browser::start().await;
    browser.emulate(360, "dark").await;
    browser.open(&page).await;
    browser.eval(PAINTED).await;
    let is_dark = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128";
    assert_eq!(browser.eval(is_dark).await, true);
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    assert_eq!(browser.eval(overflow).await, 0, "nothing scrolls sideways");

    // The link to the list comes first, then the switch, then the totals.
    browser.press(&format!("{TAB}{TAB}{ENTER}")).await;
    assert_eq!(browser.eval(is_dark).await, false);
    browser.press(&format!("{TAB}{TAB}")).await;
    let troubled = browser.text(":focus b").await;
    browser.press(&ENTER.to_string()).await;
    assert_eq!(browser.text("#filter").await, "In trouble");
    assert_eq!(browser.count("#rows > li").await.to_string(), troubled);

    browser.press(&ENTER.to_string()).await;
    assert_eq!(browser.count("#rows > li").await, 25, "the filter is gone");
    browser.press(&DOWN.to_string().repeat(26)).await;
    assert_eq!(browser.count("#rows > li").await, 50, "the list grows under the cursor");
    assert_errors_stay_text(&browser).await;
}
