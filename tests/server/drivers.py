"""WebKit and Firefox, through Selenium. Given each driver's path, it downloads and reports nothing."""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.programs import program

PATIENCE = 120
# Beyond what geckodriver turns off. Without DNS, Firefox can reach only an address such as 127.0.0.1.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def _environment(home, **more):
    """The browser keeps its files in this folder."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND_"))}
    return kept | {"HOME": str(home)} | more


@contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    # Without this variable, a released Firefox ignores services.settings.server.
    environment = _environment(home, MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
    service = webdriver.FirefoxService(program("geckodriver"), env=environment)
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1366, 768)
        yield driver


@contextmanager
def webkit(home):
    path = program("WebKitWebDriver")
    with _screen() as display:
        environment = _environment(home, DISPLAY=display, NO_AT_BRIDGE="1")
        service = webdriver.WebKitGTKService(path, env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            driver.set_window_size(1366, 768)
            yield driver


@contextmanager
def _screen():
    """WebKitGTK cannot run without one. Xvfb prints a free display's number once it is ready."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1200x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()


def until(driver, condition, what):
    """Wait for a value that is true, through any change of page."""
    wait = WebDriverWait(driver, PATIENCE, poll_frequency=0.05, ignored_exceptions=[WebDriverException])
    return wait.until(lambda _: condition(), f"waited for {what}")


def find(driver, selector, text=""):
    """The first such element with this text, once it is shown and enabled."""
    script = """const [selector, text] = arguments;
      return document.readyState === "complete" && [...document.querySelectorAll(selector)].find((each) =>
        each.textContent.includes(text) && each.getClientRects().length && !each.matches(":disabled")
        && getComputedStyle(each).visibility === "visible");"""
    return until(driver, lambda: driver.execute_script(script, selector, text), f"{selector} {text}")
