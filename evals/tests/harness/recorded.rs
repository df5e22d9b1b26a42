use std::path::Path;

use syk_evals::case::Set;
use syk_evals::run::Run;
use syk_prompt::Template;

use crate::{built_in, solver};

#[tokio::test]
async fn the_recorded_run_is_of_this_template_and_scores_as_it_did() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("runs/sessions.json");
    let recorded = Run::load(&file).unwrap();
    assert_eq!(
        recorded.settings.template,
        Template::shipped().hash(),
        "the template has changed; record the session cases again, as docs/evals.md describes"
    );
    let mut replayed = recorded.clone();
    for case in built_in(Set::Sessions) {
        let id = &case.label.id;
        let result = recorded.result(id).unwrap_or_else(|| panic!("{id} is not in the run"));
        assert!(result.exchange.is_some() && !result.awaits_grade(), "{id} is not scored");
        replayed.put(solver().rescore(&case, result).await.unwrap());
        assert_eq!(replayed.result(id), Some(result), "if intended, run `syk eval rescore`");
    }
}
