//! Closed sets of tokens, and how they grow.

use serde_json::{Value, json};

use crate::support::{Repo, UNKNOWN};

fn baton(reason: &str) -> String {
    json!({"schema": "fak.relay.baton.v1", "tombstone": {"reason": reason}}).to_string()
}

fn help(finding: &Value) -> &str {
    finding["help"].as_str().unwrap()
}

#[test]
fn the_help_names_a_member_only_where_that_one_was_meant() {
    let repo = Repo::new();
    let help_for = |reason| {
        help(&repo.write("b.json", baton(reason)).expect("check", &[UNKNOWN])[0]).to_owned()
    };
    for slip in ["RELAY_ROTATD", "relay_rotated", "RELAY_ROTATED    "] {
        assert!(help_for(slip).starts_with("The nearest member is `RELAY_ROTATED`"), "{slip}");
    }
    assert!(help_for("RELAY_ROTATED: all good").starts_with("Write `RELAY_ROTATED` alone"));
    for other in ["out of context", "RELAY_NAPPING", "RELAY_ROTATED_NEVER", ""] {
        assert!(!help_for(other).contains("RELAY_"), "{other}");
    }
}
