//! A round by export and replay.

use regex::Regex;

use crate::support::{Ran, Sandbox};
use crate::{GRADE, NOTE, answer, eval, exported, figure, read, sandbox};

/// Gives `note` on the flawed twin and none on the clean one.
fn run(sandbox: &Sandbox, options: &str, output: &str, note: &str) {
    eval(sandbox, &format!("run {options} --export questions.jsonl")).succeeded();
    answer(sandbox, |prompt| if prompt.contains("cart_total = 0") { note } else { "none" });
    let replay = "--model replay:replies.jsonl --answered-by script";
    eval(sandbox, &format!("run {options} {replay} -o {output}")).succeeded();
}

fn grade(sandbox: &Sandbox, runs: &str, reply: &str) -> Ran {
    eval(sandbox, &format!("grade {runs} --export questions.jsonl")).succeeded();
    answer(sandbox, |_| reply);
    eval(sandbox, &format!("grade {runs} --model replay:replies.jsonl"))
}

fn graded(note: &str) -> Sandbox {
    let sandbox = sandbox();
    run(&sandbox, "--cases cases", "run.json", note);
    grade(&sandbox, "run.json", GRADE).succeeded();
    sandbox
}

#[test]
fn a_graded_run_is_reported_beside_its_baselines() {
    let report = eval(&graded(NOTE), "report --notes").succeeded().stdout;
    let of_template = Regex::new(r"template \w{12}, budget \d+|in a prompt +[\d.]+").unwrap();
    insta::assert_snapshot!(of_template.replace_all(&report, "[varies with the template]"));
}

#[test]
fn an_export_tells_nothing_of_the_cases_and_a_run_file_holds_no_code() {
    let sandbox = sandbox();
    run(&sandbox, "--cases cases", "run.json", NOTE);
    for told in ["cart-flaw", "cart-clean", "stored beside"] {
        assert!(!read(&sandbox, "questions.jsonl").contains(told), "{told}");
    }
    for held in ["items = []", "Add a total", "replies.jsonl"] {
        assert!(!read(&sandbox, "run.json").contains(held), "{held}");
    }
}

#[test]
fn the_grader_is_blind_to_the_template_and_grades_a_note_once() {
    let sandbox = sandbox();
    sandbox.write("other.txt", "Speak as a pirate would.");
    run(&sandbox, "--cases cases", "run.json", NOTE);
    run(&sandbox, "--cases cases --template other.txt", "other.json", NOTE);
    grade(&sandbox, "other.json", GRADE).succeeded();
    let [(_, prompt)] = &exported(&sandbox, "questions.jsonl")[..] else { panic!() };
    assert!(["stored beside", NOTE, "cart_total = 0"].iter().all(|part| prompt.contains(part)));
    assert!(!prompt.contains("pirate"));

    eval(&sandbox, "grade run.json other.json --export questions.jsonl").succeeded();
    assert_eq!(exported(&sandbox, "questions.jsonl"), []);
    assert_eq!(figure(&sandbox, "caught"), [1, 1, 0]);
}

#[test]
fn a_withheld_note_is_graded_and_is_still_a_miss() {
    let sandbox = graded("The design could be simpler than it is.");
    assert_eq!(figure(&sandbox, "withheld_worth"), [1, 1, 0]);
    assert_eq!(figure(&sandbox, "caught"), [0, 1, 0]);
}

#[test]
fn a_missing_reply_or_an_unreadable_grade_is_unscored() {
    let sandbox = sandbox();
    eval(&sandbox, "run --cases cases --only flaw --export questions.jsonl").succeeded();
    answer(&sandbox, |_| NOTE);
    let ran = eval(&sandbox, "run --cases cases --model replay:replies.jsonl").exited(1);
    assert!(ran.stderr.contains("cart-clean: no recorded reply"), "{}", ran.stderr);
    grade(&sandbox, "run.json", "Looks right to me.").exited(1);
    assert_eq!(figure(&sandbox, "notes_on_clean"), [0, 0, 1]);
    assert_eq!(figure(&sandbox, "caught"), [0, 0, 1]);
}

#[test]
fn a_comparison_names_the_cases_that_moved() {
    let sandbox = graded(NOTE);
    run(&sandbox, "--cases cases", "quiet.json", "none");
    let text = eval(&sandbox, "compare quiet.json run.json").succeeded().stdout;
    assert!(text.contains("Known flaw is the main point, in B alone: cart-flaw"), "{text}");
    let json = eval(&sandbox, "compare quiet.json run.json --json").succeeded().rows();
    assert_eq!(json[0]["sets"][0]["shifts"][0]["paired"]["only_second"], 1);
}

#[test]
fn rescoring_needs_no_model_follows_the_labels_and_refuses_a_changed_case() {
    let sandbox = graded(NOTE);
    let case = read(&sandbox, "cases/cart.toml");
    sandbox.write("cases/cart.toml", case.replace(r#"["cart_total"]"#, r#"["basket"]"#));
    eval(&sandbox, "rescore run.json --cases cases").succeeded();
    assert_eq!(figure(&sandbox, "named"), [0, 1, 0]);
    assert_eq!(figure(&sandbox, "caught"), [1, 1, 0]);

    sandbox.write("cases/cart.toml", case.replace("= 0", "= 1"));
    let refused = eval(&sandbox, "rescore run.json --cases cases").exited(2);
    assert!(refused.stderr.contains("cart-flaw: it has changed"), "{}", refused.stderr);
}

#[test]
fn a_models_text_stays_text_in_the_page_and_the_terminal() {
    let sandbox = graded(&format!("{NOTE} <script>alert(1)</script> \x1b]0;title\x07"));
    eval(&sandbox, "report -o report.html").succeeded();
    let page = read(&sandbox, "report.html");
    assert!(page.contains("<polyline") && page.contains("&lt;script&gt;alert(1)"));
    for active in ["<script", "src=", "href=", "\x1b"] {
        assert!(!page.contains(active), "{active}");
    }
    assert!(!eval(&sandbox, "report --notes").succeeded().stdout.contains(['\x1b', '\x07']));
}

#[test]
fn a_run_is_never_overwritten_by_something_else() {
    let sandbox = graded(NOTE);
    let before = read(&sandbox, "run.json");
    let other = eval(&sandbox, "run --cases cases --model replay:replies.jsonl").exited(2);
    assert!(other.stderr.contains("other settings"), "{}", other.stderr);
    eval(&sandbox, "report -o run.json").exited(2);
    eval(&sandbox, "run --cases cases --export run.json").exited(2);
    assert_eq!(read(&sandbox, "run.json"), before);
}
