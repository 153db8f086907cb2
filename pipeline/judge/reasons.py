"""The evidence on one pair, in words that a person can check against the two texts."""

from pipeline.judge.verdict import Pairs, vetoes


def reasons(pairs: Pairs) -> list[str]:
    """For the first of the pairs: any rule that kept it apart, then the facts that bear on it."""
    facts = pairs.facts[0]
    if not facts.size_shorter:
        return ["one of the two has no text to compare"]
    said = [reason for reason, applies in vetoes(pairs).items() if applies[0]]
    if pairs.same_letters[0]:
        said.append("the texts are equal once markup, case, width, script, spacing and punctuation are set aside")
    else:
        said.append(
            f"{pairs.coverage[0]:.0%} of the shorter text lines up with the longer, "
            f"and {pairs.coverage_of_longer[0]:.0%} of the longer with the shorter"
        )
    if not facts.shared_tokens:
        return said
    conflicts, agreeing, titled = int(pairs.conflicts[0]), int(facts.figures_agreeing), pairs.titled[0]
    same_title = titled and pairs.title_likeness[0] == 1
    observations = {
        "the shared text is very short": facts.shared_shorter < 40,
        "most of the shared text is a footer, notice or other site furniture": pairs.furniture[0] > 0.5,
        "each opens with a lead of its own": pairs.own_lead[0] > 25,
        f"{conflicts} figures differ at matching places, against {agreeing} the same": conflicts > 1,
        "1 figure differs at a matching place": conflicts == 1,
        f"all {agreeing} figures at matching places agree": not conflicts and agreeing > 1,
        "where the texts differ, each has a name from its own title": facts.names_differing > 0,
        "an opening word is replaced by another, here and later": facts.subject_swapped > 0,
        "the titles are the same": same_title,
        f"the titles differ, and {pairs.titles_met.max(0)[0]:.0%} of one's wording is in the other article": titled
        and not same_title,
        "they were published within a day of each other": facts.days_apart < 1,
        "they were published a day apart": 1 <= facts.days_apart < 2,
        f"they were published {facts.days_apart:,.0f} days apart": facts.days_apart >= 2,
    }
    return said + [observation for observation, holds in observations.items() if holds]
