"""The HTML page in a real browser."""

import json

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

MARKUP = '</script><img src="x" onerror="alert(1)"> <!-- \x1b[31m'


@pytest.fixture(scope="module")
def browser(program):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    # The sandbox cannot start as root. No name resolves, so the browser reaches no other machine.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1440,1000"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(project, browser):
    """Opens the report of the project, one of whose source lines holds markup."""
    source = project.kernels / "reverse.cu"
    source.write_text(source.read_text().replace("tile[64];", f"tile[64]; // {MARKUP}"))
    project.lint("--format", "html", "--output", "report.html")
    browser.get((project.root / "report.html").as_uri())
    return browser


def select(parent, selector):
    return parent.find_elements(By.CSS_SELECTOR, selector)


def text_of(parent, selector):
    return [node.get_attribute("textContent") for node in select(parent, selector)]


def test_shows_each_finding_with_its_pictures(project, page):
    findings = project.report()["findings"]
    assert len(select(page, "article.finding")) == len(findings) >= 2
    for number, finding in enumerate(findings, 1):
        card = page.find_element(By.ID, f"finding-{number}")
        witness = finding["witness"]
        assert text_of(card, "h3") == [finding["message"].replace("`", "")]
        assert set(text_of(card, ".timeline .lane title")) == {
            s["lane"] for s in witness["timeline"]
        }
        assert len(select(card, ".timeline .step")) == len(witness["timeline"])
        assert len(select(card, ".graph .edge")) == len(witness["edges"])
        assert len(select(card, ".fix .added")) >= len(finding["fixes"])
        if finding["rule"] == "smem-raw-race":
            assert len(select(card, ".timeline .step.conflict")) == 2
            assert text_of(card, ".panes figcaption b") == ["source", "IR"]
        if finding["rule"] in ("barrier-deadlock", "partition-cycle"):
            assert len(select(card, ".graph .node")) >= 2
    assert "mystery" in text_of(page, ".notice")[0]


def test_logs_no_error_and_requests_nothing(page):
    assert page.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    urls = {r["request"]["url"] for r in requests if r["documentURL"] == page.current_url}
    assert urls - {"data:,"} == {page.current_url}


def test_source_text_stays_text(page):
    assert select(page, "img") == []
    assert any(MARKUP.replace("\x1b", "\\x1B") in line for line in text_of(page, ".row code"))


def test_filters_hide_findings(page):
    def shown():
        return text_of(page, "article:not([hidden]) .rule")

    page.find_element(By.ID, "search").send_keys("smem-raw-race")
    assert [rule.partition("/")[0] for rule in shown()] == ["smem-raw-race"]
    select(page, "button.error")[0].click()
    assert shown() == []
