"""What /metrics reports. No label comes from a request's own words."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("bernie_requests", "Requests.", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "bernie_request_seconds", "Time to a 200.", ["route"], buckets=_SECONDS, registry=own
        )
        self.queued = Gauge("bernie_queued_requests", "Waiting or running.", registry=own)
        self.batch_records = Histogram(
            "bernie_batch_records",
            "Records that were run together.",
            buckets=[2**power for power in range(11)],
            registry=own,
        )
        self.busy = Counter("bernie_model_seconds", "Time that the model worked.", registry=own)

    def count(self, route: str, status: int, seconds: float) -> None:
        self.requests.labels(route, status).inc()
        if status == 200:
            self.seconds.labels(route).observe(seconds)
