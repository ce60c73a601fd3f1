//! Counts the bytes that are split, parsed, normalised and searched, so that a test can tell how
//! the work grows with the input without a clock.

#[cfg(test)]
thread_local! {
    static BYTES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// Notes one pass over so many bytes. Outside tests it does nothing.
pub(crate) fn count(_bytes: usize) {
    #[cfg(test)]
    BYTES.set(BYTES.get() + _bytes);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::BYTES;
    use crate::{Catalogue, Incident};

    /// What opens or continues each kind of record, and what rules match.
    const PIECES: [&str; 14] = [
        "\n",
        "\n  ",
        "word ",
        "\\\"",
        "\nE0304 09:12:44.1 1 a.go:1] ",
        "\nW0304 09:12:44.1 1 a.go:1] ",
        "\n- type: Ready\n  message: ",
        "\nNAME  READY  AGE",
        "\nkind: A\nstatus:",
        "\nError: ",
        "task \"t\" failed: ",
        "no space left on device ",
        "dial tcp 192.0.2.1:443: i/o timeout ",
        "password=a1b2c3 ",
    ];
    /// Several times the longest record, within which the work may grow faster.
    const SMALL: usize = 24 * 1024;

    /// Each repeat has a word of its own, or it would cost no more than a look-up.
    fn work(start: &str, repeated: &str, bytes: usize) -> usize {
        let (mut text, mut random) = (start.to_owned(), fastrand::Rng::with_seed(1));
        while text.len() < bytes {
            text.extend(repeated.chars().chain([(); 8].map(|()| random.lowercase())).chain([' ']));
        }
        let catalogue = Catalogue::builtin();
        let mut incident = Incident::new(&catalogue);
        BYTES.set(0);
        incident.read(text.as_bytes()).unwrap();
        incident.report();
        BYTES.get()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 24, max_shrink_iters: 0, ..Config::default() })]

        /// Quadratic work would grow sixteenfold.
        #[test]
        fn four_times_the_input_is_about_four_times_the_work(
            start in select(&PIECES[..]),
            pieces in prop::collection::vec(select(&PIECES[..]), 1..4),
        ) {
            let repeated = pieces.concat();
            let [small, large] = [SMALL, 4 * SMALL].map(|bytes| work(start, &repeated, bytes));
            prop_assert!(small >= SMALL / 2 && large <= 5 * small, "{small} bytes, then {large}");
        }
    }
}
