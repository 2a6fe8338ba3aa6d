"""Decides which hosts survive the limit on Placement's answer, which is otherwise left to chance."""

from __future__ import annotations

import random
from typing import cast

from placement.objects import allocation_candidate, research_context

from boundaries import host_order, providers
from gates import me
from patching import Call, around


def in_order(candidates: object, first: list[str]) -> list[allocation_candidate.AllocationRequest]:
    ranking = [*first, *host_order]
    return sorted(
        cast("list[allocation_candidate.AllocationRequest]", candidates),
        key=lambda each: ranking.index(providers[each.resource_requests[0].resource_provider.uuid]),
    )


def limit(call: Call) -> object:
    search, candidates, summaries = call.args
    return call.original(search, in_order(candidates, []), summaries)


def sample(call: Call) -> object:
    population = call.args[0]
    if not isinstance(population, list) or not any(hasattr(each, "resource_requests") for each in population):
        return call.proceed()
    return in_order(population, me().notes["keep"])[: cast("int", call.args[1])]


def install() -> None:
    around(research_context.RequestWideSearchContext, "limit_results", limit)
    around(random, "sample", sample)
