"""What a host's monitors report."""

from __future__ import annotations

import datetime

from nova import objects


def listed(values: dict[str, int], now: datetime.datetime) -> objects.MonitorMetricList:
    usual = {"timestamp": now, "source": "novarace"}
    return objects.MonitorMetricList(
        objects=[objects.MonitorMetric(name=name, value=value, **usual) for name, value in values.items()]
    )


class Monitor:
    def __init__(self, values: dict[str, int]) -> None:
        self.values = values

    def populate_metrics(self, metrics: objects.MonitorMetricList) -> None:
        metrics.objects.extend(listed(self.values, datetime.datetime.now(datetime.timezone.utc)))
