import pytest

from tests.running import small_study


@pytest.mark.parametrize("item", ["", "/item 0001"])
@pytest.mark.parametrize(
    "source", ["/v1/fits/{id}/priors", "/v1/priors/quick", "/v1/priors/quick@1", "/v1/priors/{id}"]
)
def test_the_shortcut_answers_as_the_views_do(service, source, item):
    fit_id = service.fit(small_study()).rpartition("/")[2]
    service.put("/v1/priors/quick", json={"fit": fit_id})
    path = source.format(id=fit_id) + item
    quick, by_view = service.get(path), service.request("GET", path, headers={"If-None-Match": '"another"'})
    assert (quick.status_code, quick.content) == (200, by_view.content)
    assert dict(quick.headers, Date="") == dict(by_view.headers, Date="")


def test_a_read_after_a_publish_or_a_delete_never_gets_the_old_answer(service):
    fits = [service.fit(small_study(), seed=seed).rpartition("/")[2] for seed in (31, 32)]
    for fit_id in fits * 3:
        service.put("/v1/priors/changing", json={"fit": fit_id})
        assert {service.get("/v1/priors/changing/item 0001").json()["fit"] for _ in range(4)} == {fit_id}
    service.delete(f"/v1/fits/{fits[1]}", force=True)
    assert {service.get("/v1/priors/changing/item 0001").status_code for _ in range(4)} == {410}
