"""The editor as it is used."""

from playwright.sync_api import expect

from peritus.server.serve.study import read_study


def test_a_test_is_made_from_a_folder_by_pointer_and_keyboard(page, address, folder, tmp_path, picture):
    (scans := tmp_path / "scans").mkdir()
    for n, name in enumerate(["a", "b", "q1", "k1", "q2", "k2"]):
        (scans / f"{name}.tif").write_bytes(picture(n))
    (scans / "bad.tif").write_text("no picture")
    (scans / "Thumbs.db").touch()
    page.goto(f"{address}/")
    page.get_by_role("link", name="Make a test").click()
    page.get_by_label("Title").fill("Spring")
    page.get_by_role("button", name="Start").click()
    page.get_by_label("Choose a folder").set_input_files(scans)
    expect(page.locator("#outcome")).to_have_text("6 images added.")
    expect(page.locator("#rejects li")).to_contain_text(["scans/bad.tif is not an image"])

    page.get_by_role("button", name="scans/a.tif").click()
    page.keyboard.press("ArrowRight"), page.keyboard.press("Enter")
    expect(page.locator(".item")).to_have_count(1)
    page.get_by_role("button", name="Make 2 pairs by name").dblclick()
    expect(page.locator(".item")).to_have_count(3)
    page.keyboard.type("dsd")
    first = page.locator(".item").first
    first.get_by_label("Name").fill("Warm-up")
    first.get_by_label("Practice").check()

    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="Five conclusions").click()
    expect(page.get_by_label("Same source", exact=True)).to_have_value(
        "Support for same source\nIdentification"
    )
    page.get_by_label("No value", exact=True).fill("Unsuitable")
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Add a question").fill("Your role?")
    page.get_by_label("Answered with").select_option("A choice")
    page.get_by_label("Choices, one on each line").fill("Trainee\nOther")
    page.get_by_label("Instructions").fill("Take care.")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#findings")).to_contain_text("meets all 2 items")

    study = read_study(folder / "tests" / "Spring" / "study.toml")
    assert [(item.name, item.practice, item.truth) for item in study.items] == [
        ("Warm-up", True, "different"),
        ("q1 + k1", False, "same"),
        ("q2 + k2", False, "different"),
    ]
    assert (study.settings.no_value, study.settings.instructions) == (("Unsuitable",), "Take care.")
    assert study.settings.background[0].choices == ("Trainee", "Other")


def test_a_table_waits_for_its_images_and_a_stale_tab_says_so(page, address, editor, picture):
    def choose(name, content):
        page.get_by_label("Choose files").set_input_files({"name": name, "mimeType": "", "buffer": content})

    page.goto(address + editor.add("a.tif").path)
    choose("key.csv", b"left,right,truth\na,b,1\nb,a,0")
    page.locator("#question").get_by_role("button", name="1").click()
    expect(page.locator("#question")).to_contain_text('"b" matches no image')
    choose("b.tif", picture(2))
    expect(page.locator("#tally")).to_have_text("2: 1 same source, 1 different")

    editor.set("title", "From another tab")
    page.get_by_role("button", name="Remove", exact=True).first.click()
    expect(page.locator("#saved")).to_contain_text("changed in another tab")
    assert len(editor.rows) == 2

    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("link", name="Make a test")).to_be_visible()
    assert not editor.folder.exists()


def test_what_is_being_typed_outlasts_a_save_and_a_refusal(page, address, editor_of):
    editor = editor_of("Shares", "estimation")
    editor.add("a.tif", "b.tif").post("one-each")
    page.goto(address + editor.path)
    description = page.get_by_placeholder("Or describe")
    description.fill("An arch")
    page.get_by_role("textbox", name="Truth").first.fill("12,5")
    page.keyboard.press("Enter"), page.keyboard.insert_text("400"), page.keyboard.press("Enter")
    expect(page.locator(".item").last).to_contain_text("from 0 to 100")
    page.keyboard.press("Backspace")
    description.press("Enter")
    expect(page.locator(".item")).to_have_count(3)
    expect(description).to_have_value("")
    assert [(row.truth, row.description) for row in editor.rows] == [
        ("12.5", ""),
        ("40", ""),
        (None, "An arch"),
    ]
