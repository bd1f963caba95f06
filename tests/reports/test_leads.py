"""Leads and conditions in the report, diff and check."""

import re

import harness
import subjects
from harness import SOURCE, clgantt, query, value
from subjects import json_of, leaky_trace, line_of, words_of

PLACE = f"subject.c:{line_of('LAUNCH(queue, steady')}"


class Leads(harness.TestCase):
    def test_a_lead_has_a_cost_and_something_to_try(self):
        [lead] = [
            lead for lead in json_of("report", leaky_trace())["leads"] if lead["rule"] == "leak"
        ]
        words = words_of("report", "--all", leaky_trace())
        self.assertIn(f"{lead['number']}. A leak: costs {lead['cost']} [leak] {PLACE} ", words)
        self.assertIn(f"{lead['message']} Try: {lead['advice']}", words)
        self.assertEqual(query(leaky_trace(), "SELECT * FROM findings WHERE rule = 'leak'"), [])

    def test_diff_tells_of_leads_that_came_and_went(self):
        tidy = subjects.simulated("waits/subject.c")
        for traces, status in ((leaky_trace(), tidy), "gone"), ((tidy, leaky_trace()), "new"):
            self.assertIn(f"Lead {status}: leak at {PLACE}, cost ", words_of("diff", *traces))
            diff = json_of("diff", *traces)
            self.assertIn(("leak", status), [(p["rule"], p["status"]) for p in diff["leads"]])
            self.assertIsNone(diff["saving"]["predicted_ns"])

    def test_a_rule_limits_its_leads_and_saving_does_not(self):
        trace = leaky_trace()
        self.assertRegex(clgantt("check", trace, "leak=0", status=1).stdout, f"events.*{PLACE}")
        self.assertIn("leak=0", clgantt("check", trace, "leak=1h", status=2).stdout)
        clgantt("check", trace, f"saving={value(trace, 'SELECT sum(saving_ns) FROM findings')}ns")
        clgantt("check", subjects.simulated("waits/subject.c"), "leak=0")


class Conditions(harness.TestCase):
    OLD = SOURCE / "tests/store/formats/1.db"

    def test_a_conditional_saving_never_stands_without_its_condition(self):
        condition = json_of("report", self.OLD)["findings"][0]["condition"]
        for rows in 50, 10:
            screen = subjects.on_terminal("report", self.OLD, rows=rows, columns=40, NO_COLOR="1")
            self.assertRegex(
                " ".join(screen.split()),
                rf"1\. [^[]*may save about .* Only if .{re.escape(condition[1:])}",
            )

    def test_a_stored_finding_of_format_1_is_not_called_safe(self):
        sql = "SELECT DISTINCT condition FROM findings"
        self.assertIn("a trace this old does not show", clgantt("sql", self.OLD, sql).stdout)
