"""Whose decision is whose, and what a revision has left out."""

from tests.sharing.samples import AUTHOR, plan
from workgraph.sharing.reviews import Author

ANN = Author("Ann (ann@example.com)", True, "ann")


def test_a_decision_belongs_to_an_account_and_not_to_its_name(store, review_id):
    store.decide(review_id, 1, ANN, "changes-requested")
    store.decide(review_id, 1, ANN._replace(account="the next holder of the address"), "approved")
    assert store.review(review_id).verdict(1) == "changes-requested"
    store.decide(review_id, 1, ANN._replace(name="Anne (anne@example.org)"), "approved")
    review = store.review(review_id)
    assert (review.verdict(1), len(review.standing(1))) == ("approved", 2)


def test_the_last_decision_is_on_the_newest_revision_that_one_has_seen(store, review_id):
    store.save(review_id, plan("b"), AUTHOR)
    for revision, verdict in [(2, "changes-requested"), (2, "approved"), (1, "changes-requested")]:
        store.decide(review_id, revision, ANN, verdict)
    review = store.review(review_id)
    last = review.last_decision(ANN._replace(name="anne@example.org"))
    assert (last.revision, last.verdict) == (2, "approved")
    assert review.last_decision(Author(ANN.name)) is None


def test_what_a_revision_left_out_is_handed_down_until_one_is_approved(store, review_id):
    for based_on in (1, 1, 3, 2):
        store.save(review_id, plan(), AUTHOR, based_on=based_on)
    assert [store.review(review_id).left_out(number) for number in range(1, 6)] == [[], [], [2], [2], [3, 4]]
    store.decide(review_id, 3, ANN, "approved")
    assert [store.review(review_id).left_out(number) for number in (3, 4)] == [[2], []]
