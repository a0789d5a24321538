"""`hlod view`, in a real browser."""

import os
import shutil

import pytest
from conftest import DATA
from reports import report
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

pytestmark = pytest.mark.packaging
ATTACK = "</script><img src=x onerror='document.title=1'>@SCRIPT@"
HOSTILE = f"""HloModule hostile
ENTRY main {{
  p = f32[1024] parameter(0)
  ROOT c = f32[1024] copy(p), metadata={{op_name="{ATTACK}" source_file="{ATTACK}" source_line=1}}
}}"""


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("Chromium and its driver are not installed: ./dev setup does that")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-background-networking disable-component-update window-size=1500,1000"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(driver), options=options) as started:
        started.implicitly_wait(20)
        yield started
        assert [entry for entry in started.get_log("browser") if entry["level"] == "SEVERE"] == []


def opened(hlod, browser, path, status=0):
    hlod.run("view", path, "-o", "page.html", status=status)
    browser.get((hlod.directory / "page.html").as_uri())
    return lambda selector: browser.find_element(By.CSS_SELECTOR, selector)


def chosen(browser, name):
    """The panel, once it shows that instruction."""
    return browser.find_element(By.XPATH, f"//*[@class='node chosen'][b='{name}']")


def test_from_a_folder_to_the_largest_buffers_line_and_a_copys_cause(hlod, browser):
    (folder := hlod.directory / "dump").mkdir()
    shutil.copy(DATA / "jax/decode.optimized.hlo", folder / "module_0002.jit_decode.cpu_after_optimizations.txt")
    shutil.copy(DATA / "jax/decode.hlo", folder / "module_0002.jit_decode.before_optimizations.txt")
    hlod.write("dump/small.hlo", HOSTILE)
    hlod.write("dump/broken.hlo", "ENTRY e { x = f32[] negate(y) }")
    find = opened(hlod, browser, "dump", status=1)
    modules = browser.find_elements(By.CSS_SELECTOR, "#modules a")
    assert [link.text.split("\n")[0] for link in modules] == ["jit_decode", "hostile", "broken.hlo"]

    module = DATA / "jax/decode.optimized.hlo"
    largest = next(b for b in report(hlod, "memory", module)["peak"]["buffers"] if "source" in b)
    browser.find_element(By.XPATH, f"//*[@id='memory']//td/a[.='{largest['name']}']").click()
    assert "{file}:{line}".format(**largest["source"]) in chosen(browser, largest["name"]).text

    copy = next(c for c in report(hlod, "copies", module)["copies"] if "forced_by" in c)
    browser.find_element(By.XPATH, f"//*[@id='copies']//td[1]/a[.='{copy['name']}']").click()
    assert copy["explanation"] in chosen(browser, copy["name"]).text
    find(".chosen .forced_by a").click()
    assert chosen(browser, copy["forced_by"]["name"])
    browser.back()
    assert chosen(browser, copy["name"])

    def first_column():
        return [cell.text for cell in browser.find_elements(By.CSS_SELECTOR, "#copies td:first-child")]

    find("#copies th button").click()
    assert first_column() == sorted(first_column()) != []


def test_what_a_module_says_stays_text(hlod, browser):
    find = opened(hlod, browser, hlod.write("hostile.hlo", HOSTILE))
    find("#copies td a").click()
    assert chosen(browser, "c").text.count(ATTACK) == 2
    assert browser.execute_script("return document.images.length") == 0
    assert browser.title.startswith("hlod view")


def test_a_page_of_100_000_instructions_draws_only_a_few(hlod, browser):
    lines = (f"  v{i + 1} = f32[8] add(v{i}, v0)\n" for i in range(100_000))
    find = opened(hlod, browser, hlod.write("long.hlo", f"ENTRY e {{\n  v0 = f32[8] parameter(0)\n{''.join(lines)}}}"))
    find("#search").send_keys("v0")
    find("#found a").click()
    assert chosen(browser, "v0") and "other 99992" in find("#instruction").text
    assert browser.execute_script("return document.querySelectorAll('*').length") < 2000
