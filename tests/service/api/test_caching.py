import pytest

from harness.running import small_study


@pytest.mark.parametrize("path", ["priors/kept", "priors/kept@1/item 0001", "questions/kept/mean/item 0001"])
def test_conditional_requests(service, path):
    service.put("/v1/priors/kept", json={"fit": service.fit(small_study()).rpartition("/")[2]})
    tag = service.get(f"/v1/{path}").headers["ETag"]
    for offered, status in {tag: 304, f'"other", W/{tag}': 304, "*": 304, '"other"': 200, f'"x{tag[1:]}': 200}.items():
        assert service.request("GET", f"/v1/{path}", headers={"If-None-Match": offered}).status_code == status


def test_a_read_after_a_publish_or_a_delete_never_gets_the_old_answer(service):
    fits = [service.fit(small_study(), seed=seed).rpartition("/")[2] for seed in (31, 32)]
    for fit_id in fits * 3:
        service.put("/v1/priors/changing", json={"fit": fit_id})
        assert {service.get("/v1/priors/changing/item 0001").json()["fit"] for _ in range(4)} == {fit_id}
    service.delete(f"/v1/fits/{fits[1]}", force=True)
    assert {service.get("/v1/priors/changing/item 0001").status_code for _ in range(4)} == {410}
