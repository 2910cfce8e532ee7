"""The function `pool`."""

from peritus.analyses.pool import ANALYSIS, PoolOptions
from peritus.commands import module_of
from peritus.mentions import option
from peritus.options import with_options
from peritus.problems import InputError
from peritus.result import Result
from peritus.study import Study


@with_options(PoolOptions, ANALYSIS.returns)
def pool(study: Study, options: PoolOptions) -> Result:
    """Pool the examiners' answers to each item, and measure the pool on the items of known truth.

    What is given for a known item is made without that item's truth.

    Conclusions are pooled into a likelihood ratio, with the study's algorithms if it has any. That needs five
    known items of each truth.

    Estimates are pooled in several ways, and the median is always given. Only `anchored` sees any truth. It
    needs eight items of known truth, and is then the headline estimate; otherwise the median is. The
    hierarchical model is that of Martire et al. (2018); where the truths are outcomes, it is fitted only if
    `methods` names it.
    """
    study = Study.require(study, "pool", needs_truths=False)
    if study.count is not None:
        raise InputError(
            f"pool needs one row for each response, not counts. Leave out {option('count')}.", option="count"
        )
    for role, factor in (("item", study.item), ("examiner", study.examiner)):
        if factor is None:
            raise InputError(
                f"pool needs to know each trial's {role}. Name its column in {option(role)}.", option=role
            )
    # Each kind is imported when it is needed, since only estimates need the sampler.
    result: Result = module_of("pool", f"{study.kind}.run").result_of(study, options)
    return result
