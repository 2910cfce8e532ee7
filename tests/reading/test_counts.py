import pytest

from peritus import load, measures
from tests.reading.samples import refusal, responses

RATINGS = "id,old_1,old_2,old_3,old_4,new_1,new_2,new_3,new_4\nA,1,2,3,4,4,3,2,1\nB,0,2,2,6,6,2,2,0\n"


def tally(study):
    sides = [study.scale.sides[step] for step in study.response]
    return dict(zip(zip(study.same.tolist(), sides, strict=True), study.count.tolist(), strict=True))


@pytest.mark.parametrize("options", [{}, {"count": "old_*,new_*"}, {"count": "*_*", "same": "old"}])
def test_ratings_are_counted_under_each_truth(write, options):
    study = load(write(RATINGS), scale="1..4", **options)
    # A: (1 × 2 + 2 × 5.5 + 3 × 8 + 4 × 9.5) / 100.
    assert measures(study).tables["examiners"]["auc"].to_list() == pytest.approx([0.75, 0.92])
    assert responses(load(write(RATINGS), **study.reading.options)) == responses(study)


@pytest.mark.parametrize(
    "header",
    [
        "hits,misses,false alarms,correct rejections",
        "H,M,FA,CR",
        "n_TP,n_FN,n_FP,n_TN",
        "same_ID,same_Excl,different_ID,different_Excl",
        "Mated: Identification,Mated: Exclusion,Non-mated: Identification,Non-mated: Exclusion",
        "ID (same source),Elimination (same source),ID (different source),Elimination (different source)",
        "target_yes,target_no,lure_yes,lure_no",
    ],
)
def test_customary_headers_need_no_options(write, header):
    study = load(write(f"examiner,{header},total\nAnn,9,1,2,8,20\n"))
    assert tally(study) == {(True, 1): 9, (True, -1): 1, (False, 1): 2, (False, -1): 8}


def test_truths_may_have_words_of_their_own(write):
    file = write("id,sick_1,sick_2,well_1,well_2\nA,1,9,8,2\n")
    study = load(file, count="*_*", same="sick", scale="1..2")
    assert tally(study) == {(True, 1): 9, (True, -1): 1, (False, 1): 2, (False, -1): 8}
    assert refusal(write("id,hits %,misses %,FA %,CR %\nA,90,10,20,80\n")).option == "response"


def test_an_open_meaning_is_asked_about(write):
    either = write("examiner,same_same,same_different,different_same,different_different\nAnn,9,1,2,8\n")
    assert '--same "same*"' in str(refusal(either))
    assert [tally(load(either, same=same))[False, 1] for same in ("same*", "*same")] == [2, 1]
    items = write("id,same_1,same_2,diff_1,diff_2\nA,1,2,2,1\n")
    assert "--count same_1,same_2,diff_1,diff_2; if each is an item" in str(refusal(items, scale="1..2"))
    assert 'column "inconclusive" does not say' in str(
        refusal(write("id,H,M,FA,CR,inconclusive\nA,9,1,2,8,3"))
    )
    both = write("id,H,M,FA,CR,mated inconclusive,non-mated inconclusive\nA,9,1,2,8,3,4")
    assert tally(load(both))[False, 0] == 4
    assert 'row 2, column "H": count "0.9"' in str(refusal(write("id,H,M,FA,CR\nA,0.9,0.1,0.2,0.8")))


GRID = "Mated ID,Mated Inconclusive,Mated Exclusion,{},Nonmated Inconclusive,Nonmated Exclusion"


@pytest.mark.parametrize(
    "header",
    [
        *map(GRID.format, ["ID nonmated", "Nonmatd ID", "False positives", "oops"]),
        *(f"TP,FN,FP,TN,{name},age" for name in ("inconclusives", "n_inconclusive", "Inconclusive (n)")),
        *(f"TP,FN,FP,TN,{name},age" for name in ("no value", "Total inconclusive", "no response")),
        "TP,FN,FP,TN,inc_target,inc_lure",
        "TP,FN,FP,TN,Inconclusive,Inconclusive",
    ],
)
def test_a_count_that_is_not_understood_is_asked_about(write, header):
    file = write(f"examiner,{header}\nAnn,40,5,2,3,8,31\n")
    said = str(refusal(file))
    assert ('"Nonmated ID"' if "Mated" in header else '"same inconclusive"') in said
    listed = said.rpartition("--count ")[2].strip("'\"")
    assert len(load(file, count=listed)) == len(listed.split(","))


def test_other_whole_numbers_are_asked_about_only_if_they_complete_a_total(write):
    rows = "A,30,1,9,1,2,8,10,90,{}\nB,41,2,7,3,1,6,10,70,{}\nC,52,2,8,0,1,9,8,100,{}\n"
    text = "examiner,age,lab_id,H,M,FA,CR,n_same,hit_rate,unklar\n" + rows
    assert len(load(write(text.format(4, 4, 9)))) == 12
    assert 'column "unklar"' in str(refusal(write(text.format(0, 3, 2))))


def test_a_pattern_means_the_truth_that_it_spells_out(write):
    file = write("id,match_match,match_non-match,non-match_match,non-match_non-match\nA,9,1,2,8\n")
    assert [tally(load(file, same=same))[False, 1] for same in ("match*", "*match")] == [2, 1]


def test_a_saved_study_with_no_items_is_read_again(write, tmp_path):
    study = load(write("examiner,H,M,FA,CR\nAnn,9,1,2,8\n"))
    study.to_frame().write_csv(tmp_path / "saved.csv")
    assert tally(load(tmp_path / "saved.csv")) == tally(study)
