//! Where a review may go, and how many may be made.

use crate::claude::*;
use crate::support::Step;

/// Stands for an organisation's policy: after `/rules`, the host reports the rules that it names.
const POLICY: &str = "let dataRules
export const register = on => {
  on('session.start', async ($, e, next) => {
    await $.command.register({ name: 'rules', description: 'Sets the data rules' })
    return next(e)
  })
  on('command.run', { command: 'rules' }, ($, e) => {
    dataRules = JSON.parse(e.args)
    return { text: `${dataRules.length} in force`, isTextDisplayOnly: true }
  })
  on('session.info', async ($, e, next) => {
    const { value } = await next(e)
    return { value: dataRules ? { ...value, dataRules } : value }
  })
}";

#[test]
#[ignore = "needs Claude Code"]
fn a_second_opinion_keeps_to_data_rules_and_the_daily_cap() {
    let claude = Claude::with(&["shouldnt-you-know"]);
    let url = claude.host.api.url();
    claude.configure(&format!("model = 'anthropic:other'\nbase_url = '{url}'\ndaily.reviews = 4"));
    let terminal = claude.open(&[&claude.other_mod(POLICY)], (120, 60));
    let is_sent_elsewhere = |file: &str| {
        let earlier = claude.reviews().len();
        claude.turn(&terminal, &format!("write {file}"), [claude.write(file, CART)]);
        claude.host.api.wait_for(REVIEW, earlier + 1)[earlier].body["model"] == "other"
    };
    let command = |line: &str, answer: &str| {
        terminal.send(line);
        terminal.wait_for(answer);
    };

    // At any address but Anthropic's own, as here, the host does not know the rules.
    assert!(!is_sent_elsewhere("a.py"));
    terminal.wait_for("not anthropic:other, because the host cannot tell");

    command("/syk allow", "undoes this");
    claude.reviewer(Step::say(CART_NOTE));
    assert!(is_sent_elsewhere("cart.py"));
    terminal.wait_for("cart_total in cart.py");

    command(r#"/rules ["zdr"]"#, "1 in force");
    assert!(!is_sent_elsewhere("b.py"));
    terminal.wait_for("not anthropic:other, because your organisation has data rules");
    command("/syk review anthropic:other", "Not sent to");

    command("/syk confine", "is used only if");
    command("/rules []", "0 in force");
    assert!(is_sent_elsewhere("c.py"));

    claude.turn(&terminal, "write one more", [claude.write("d.py", CART)]);
    terminal.wait_for("syk ■ not reviewed: ");
    assert!(terminal.shows("the daily cap") && claude.reviews().len() == 4);
    claude.assert_agent_never_read("data rules");
}
