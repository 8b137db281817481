"""From a question to a report of excerpts."""

from research_agent.reports import pipeline
from research_agent.reports.report import Report
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import ReportSteps


def write_report(request: ReportRequest, steps: ReportSteps) -> Report:
    return pipeline.write_report(request, steps)
