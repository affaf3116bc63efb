"""The report of a scripted history, used as a person would use it."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import CHROMIUM, launch
from tests.support.timeline import Timeline

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

MARKUP = "</script><!--<img src=x onerror=alert(1)> {{ 7 * 7 }} &amp; \"'"
FILLERS = 60
LONG = "The refund is computed from the list price, " * 4 + "and not from what was paid.\nCoupons show it."


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    team = Timeline.init(tmp_path_factory.mktemp("report") / "<b>shop")
    team.plant("ab", "--rule", "python-eval", "--agent", "lint", "--severity", "high")
    team.commit({"<i>.py": f"def page():\n    return 1  # {MARKUP}\n"})
    labels = ("--agent", MARKUP, "--category", MARKUP, "--evidence", MARKUP, "--manual", MARKUP)
    team.add("<i>.py:2", *labels, condition=MARKUP)
    fillers = (
        f'{{"condition": "Café link {number} is broken", "severity": "info"}}' for number in range(FILLERS)
    )
    team.run("import", "-", stdin="\n".join(fillers))
    team.day = 10
    team.git("mv", "a.py", "moved.py")
    team.fix("b")
    team.day = 20
    team.break_again("b")
    team.day = 30
    team.run("report", "--output", "report.html")
    return team.path / "report.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser, report):
    """It must ask for no other file, and raise no error and no dialog."""
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert (requests, complaints) == ([report.as_uri()], [])


def test_it_shows_the_figures_with_intervals_and_the_frontier(page):
    expect(page.locator(".figure", has_text="Recurrence")).to_contain_text("100% 21–100%")
    expect(page.locator("#frontier tr", has_text="python-eval")).to_contain_text("yes · probation")
    page.get_by_role("radio", name="Severity").check()
    expect(page.locator("#groups tbody th:visible")).to_have_text(["high", "medium", "info"])


def test_search_and_filters_narrow_the_list(page):
    rows = page.locator(".finding")
    page.get_by_label("Search findings").fill("CAFE 57 broken")
    expect(rows.filter(has_text="Café link 57")).to_have_count(1)
    expect(rows.filter(has_text="eval")).to_have_count(0)
    page.get_by_role("button", name="Clear").click()
    page.locator("#agent").select_option("lint")
    expect(rows).to_have_count(2)
    page.locator("#state").select_option("resolved")
    expect(page.get_by_text("No finding fits")).to_be_visible()
    page.locator(".tile", has_text="reappeared").click()
    expect(rows).to_contain_text(["b.py:3"])
    expect(page.get_by_role("status")).to_have_text(f"1 of {FILLERS + 3} findings")


def test_the_keyboard_opens_a_finding_to_its_code_and_its_moves(page):
    page.keyboard.press("/")
    page.keyboard.type("moved.py")
    for _ in page.locator("#filters > *").all():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".detail mark")).to_have_text("a_value = eval(a_text)")
    expect(page.locator(".timeline .pill")).to_have_text(["recorded", "open", "moved · open"])
    page.keyboard.press("Space")
    expect(page.locator(".detail")).to_have_count(0)


def test_a_long_list_comes_a_page_at_a_time(page):
    expect(page.locator(".finding")).to_have_count(50)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator(".finding")).to_have_count(FILLERS + 3)
    expect(page.locator(".finding button").nth(50)).to_be_focused()


def test_the_chart_gives_the_counts_of_earlier_days(page):
    tiles, plot = page.locator(".tile b"), page.get_by_role("slider")
    expect(tiles).to_have_text(["1", "0", str(FILLERS + 2), "0", "0"])
    plot.hover()
    expect(tiles).to_have_text(["0", "0", str(FILLERS + 2), "1", "0"])
    plot.press("Home")
    expect(tiles).to_have_text(["0", "0", str(FILLERS + 3), "0", "0"])


def test_users_text_stays_text(page):
    page.locator("#agent").select_option(MARKUP)
    page.get_by_role("button", name=MARKUP).click()
    expect(page.locator("h1")).to_have_text("Findings in <b>shop")
    expect(page.locator(".detail mark")).to_contain_text(MARKUP)
    expect(page.locator(".detail h3").first).to_have_text("Code: <i>.py")
    expect(page.locator("#frontier")).to_contain_text(f"manual:{MARKUP}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_it_follows_the_system_theme_until_the_button_is_pressed(page):
    body, light, dark = page.locator("body"), "rgb(244, 245, 248)", "rgb(14, 17, 22)"
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    page.get_by_role("button", name="Dark").click()
    expect(body).to_have_css("background-color", light)


@pytest.mark.parametrize("width", [360, 1000, 1400])
def test_no_condition_state_or_date_is_cut(browser, team, width):
    team.commit({"cart.py": "def refund():\n    return 1\n"})
    team.run("address", team.add("cart.py:2", "--agent", "a-reviewer-with-a-long-name", condition=LONG))
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.set_content(team.run("report", "--output", "-").out)
    page.add_style_tag(content="html { font-size: 20px } body { font-family: 'DejaVu Sans', Verdana }")
    row = page.locator(".finding")
    for text in (LONG, "pending-revalidation", team.findings("list")[0]["created_at"][:10]):
        expect(row.get_by_text(text, exact=True)).to_be_visible()
    assert row.locator("> *").evaluate_all("cells => cells.every(c => c.scrollWidth <= c.clientWidth)")
    page.close()


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator(".finding button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_tiles_and_figures_both_leave_out_a_provisional_result_and_the_list_marks_it(browser, team):
    team.plant("a", "--rule", "python-eval")
    team.replace("a.py", "eval(", "int(")
    team.revalidate()
    page = browser.new_page()
    page.set_content(team.run("report", "--output", "-").out)
    expect(page.locator(".tile[data-state=open]")).to_have_text("open 1 -1 provisional")
    expect(page.locator(".tile[data-state=resolved]")).to_have_text("resolved 0 +1 provisional")
    expect(page.locator(".figure", has_text="Time to")).to_contain_text("No finding was resolved yet. 1 open")
    expect(page.locator(".finding td").first).to_have_text("resolvedprovisional")
    page.close()
