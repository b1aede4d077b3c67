from core.api.inputs import CurrencyCode, Input, Moment, Whole, Word
from core.money import MAX_AMOUNT
from wallets.protection.exclusions import MAX_DAYS
from wallets.protection.models import Limit, Period, Source


def _source(other: Source, help_text: str) -> Word:
    return Word([Source.OPERATOR.value, other.value], default=Source.OPERATOR.value, help_text=help_text)


class OwnLimit(Input):
    kind = Word(Limit.Kind.values)
    period = Word(Period.values, required=False, allow_null=True, help_text="Leave it out for a reality check.")
    amount = Whole(
        min_value=0,
        max_value=MAX_AMOUNT,
        allow_null=True,
        help_text="Minor units, or seconds for `time` and `reality_check`. Null removes the limit.",
    )

    def validate_period(self, period: str | None) -> str:
        return period or ""


class _OperatorsLimit(OwnLimit):
    currency = CurrencyCode(required=False, allow_null=True)

    def validate_currency(self, currency: str | None) -> str:
        return currency or ""


class PlayerLimit(_OperatorsLimit):
    source = _source(Source.PLAYER, "`player` passes on a limit that they set on your site.")  # type: ignore[assignment]


class LimitForAll(_OperatorsLimit):
    source = _source(Source.JURISDICTION, "`jurisdiction` is for a limit that the law sets.")  # type: ignore[assignment]


class NewExclusion(Input):
    until = Moment(allow_null=True, help_text="Null means that the exclusion has no end.")
    source = Word(  # type: ignore[assignment]
        [Source.OPERATOR.value, Source.PLAYER.value],
        required=False,
        help_text="Only an `operator` exclusion can be lifted at will. With no source, lifting it needs approval.",
    )


class OwnExclusion(Input):
    days = Whole(
        min_value=1, max_value=MAX_DAYS, allow_null=True, help_text="Null means permanently. It cannot be undone."
    )
