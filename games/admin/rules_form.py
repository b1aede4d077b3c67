"""The form for a table's rules, in plain words and with the split chart as a grid."""

from typing import Any

from django import forms
from django.utils import timezone

from core.formats import Json
from games.engine.cards import VALUES
from games.engine.rules import BASIC_SPLITS, PRESETS
from games.engine.schema import RANGES, UP_CARDS, InvalidRules, parse_rules
from games.odds.fragments import advice_on_rules
from games.tables.config import config_of
from games.tables.rule_proposals import RULES, preview_rules, requested_json
from games.tables.wording import PRESET_NAMES, RULE_CHOICES, RULE_GROUPS, RULE_LABELS, face, pair_name
from operators.admin.display import callout, changes_grid, stacked
from operators.admin.forms import ReasonForm
from operators.approvals.resubmission import resubmitted

_CONFLICTS = {
    "shared_seats": "Where seats are shared, splits must be forced by the chart, or a seat must have one hand only.",
    "forced_split": "With forced splits an insured bet must be able to split, or insuring would force a fold.",
    "seats": "One round could need more cards than the shoe holds. Add decks, or allow fewer seats or hands.",
    "reshuffle": "Say how much of the shoe is dealt before the cut card.",
}


def _field(key: str) -> forms.Field:
    label = RULE_LABELS[key]
    if key in RULE_CHOICES:
        return forms.ChoiceField(label=label, choices=RULE_CHOICES[key])
    if key in RANGES:
        low, high = RANGES[key]
        return forms.IntegerField(label=label, min_value=low, max_value=high, required=key != "penetration_percent")
    return forms.BooleanField(label=label, required=False)


def form_values(rules: Json) -> dict[str, Any]:
    """Returns the form's values for rules in JSON. Where splits are free, the grid starts from basic strategy."""
    forced = rules["forced_split"] or BASIC_SPLITS.as_json()
    return rules | {
        "forced_split": bool(rules["forced_split"]),
        "chart": [pair + up for pair, ups in forced["chart"].items() for up in ups],
        "fold_refund_percent": forced["fold_refund_percent"],
    }


class RulesForm(ReasonForm):
    """The form starts from the table's rules, or from `?preset=` or an earlier `?version=`."""

    submit_label = "Review"
    presets = PRESET_NAMES
    up_cards = tuple(map(face, UP_CARDS))

    chart = forms.MultipleChoiceField(choices=[(pair + up,) * 2 for pair in VALUES for up in UP_CARDS], required=False)
    fold_refund_percent = forms.IntegerField(
        label="A fold gives back, in percent of the stake", min_value=0, max_value=100, required=False
    )

    def prepare(self) -> None:
        self.fields |= {key: _field(key) for key in RULE_LABELS}
        start = PRESETS.get(self.request.GET.get("preset", "")) or config_of(self.row).rules
        for version in self.row.rule_versions.all():
            if str(version.number) == self.request.GET.get("version"):
                start = parse_rules(version.rules)
        self.initial = form_values(start.as_json())
        if earlier := resubmitted(self, RULES):  # its stored fields would undo whatever has been approved since
            self.data = dict(self.data.items()) | form_values(requested_json(earlier))

    def groups(self) -> list[tuple[str, list[forms.BoundField], list[forms.BoundField]]]:
        """Lists each group's title, choices and checkboxes. The template lays out the last group, the chart."""
        found = []
        for title, keys in list(RULE_GROUPS.items())[:-1]:
            ticks = [key for key in keys if isinstance(self.fields[key], forms.BooleanField)]
            found.append((title, [self[key] for key in keys if key not in ticks], [self[key] for key in ticks]))
        return found

    def chart_rows(self) -> list[tuple[str, list[tuple[str, str, bool]]]]:
        ticked = self["chart"].value() or ()
        return [(pair_name(pair), [(pair + up, face(up), pair + up in ticked) for up in UP_CARDS]) for pair in VALUES]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("forced_split") and data.get("fold_refund_percent", 0) is None:
            self.add_error("fold_refund_percent", "Forced splits need this.")
        if self.errors.keys() - {"reason"}:
            return data
        chart = {pair: "".join(cell[1] for cell in data["chart"] if cell[0] == pair) for pair in VALUES}
        stated = {key: data[key] for key in RULE_LABELS} | {
            "penetration_percent": data["penetration_percent"] if data["reshuffle"] == "cut_card" else None,
            "forced_split": data["forced_split"]
            and {"chart": chart, "fold_refund_percent": data["fold_refund_percent"]},
        }
        try:
            data["rules"] = parse_rules(stated)
        except InvalidRules as invalid:
            for keys, problem in invalid.problems.items():
                self.add_error(None, _CONFLICTS.get(keys.partition(",")[0], problem))
        return data

    def advice(self) -> str:
        return advice_on_rules(table=self.row, rules=self.cleaned_data["rules"], now=timezone.now())

    def preview(self) -> str:
        changes = changes_grid(preview_rules(self.row, self.cleaned_data["rules"]))
        notice = "A second person must approve it. It then starts with the next round, on a new shoe."
        return stacked(changes, callout(notice))
