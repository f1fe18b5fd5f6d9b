import pytest
from ansible_collections.jetforge.jetson.plugins.module_utils.errors import JetforgeError
from ansible_collections.jetforge.jetson.plugins.plugin_utils.image import account

from lab.machine import run


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    path = tmp_path_factory.mktemp("ssh") / "id"
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "it's $mine", "-f", path)
    return path


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"image_base": ""}, "Set image_base"),
        ({"image_base": "/no/such.img"}, "there is no /no/such.img"),
        ({"image_output": ""}, "Set image_output"),
        ({"image_output": "golden.7z"}, "ends in .img.xz"),
        ({"image_hostname": "my_robot"}, "image_hostname"),
        ({"image_user": "a b"}, "not a user name"),
        ({"image_free_space": "256"}, "image_free_space: .* no unit"),
        ({"swap_size": "lots"}, "swap_size: 'lots' is not a size"),
        ({"swap_path": "swapfile"}, "swap_path must be absolute"),
        ({"image_card_gb": 30}, "image_card_gb must be one of"),
        ({"image_remove": ["/*"]}, "image_remove"),
    ],
)
def test_bad_settings(workshop, variables, cause):
    with pytest.raises(JetforgeError, match=cause):
        workshop(**variables)


def test_the_base_is_not_the_output_by_any_name(image, workshop, tmp_path):
    (tmp_path / "golden.img").hardlink_to(image)
    with pytest.raises(JetforgeError, match="never written to"):
        workshop()


def test_there_is_no_default_way_in(workshop):
    assert workshop().settings.account is None


def test_keys_come_as_text_or_as_files_from_any_editor(key, tmp_path):
    public = key.with_suffix(".pub").read_text().strip()
    limited = f'from="10.0.0.0/8" {public}'
    (tmp_path / "keys").write_bytes(f"\ufeff# the team\r\n\r\n{limited}\r\n{public}\r\n".encode())
    assert account.wanted("me", [public, str(tmp_path / "keys")], "").keys == [public, limited]
    assert account.wanted("me", public, "").keys == [public]


def test_a_wrong_secret_is_refused_and_not_repeated(key):
    kind, blob = key.with_suffix(".pub").read_text().split()[:2]
    hashed = run("openssl", "passwd", "-6", "hunter2").strip()
    assert account.wanted("me", [], f"{hashed}\n").password_hash == hashed
    for keys, password, cause in [
        (str(key), "", "is a private key"),
        (key.read_text(), "", "is a private key"),
        (f"{kind} {blob[:-8]}", "", "not a whole"),
        ("hunter2", "", "neither a public key nor a readable file"),
        ([], "hunter2", "not a password hash"),
        ([], hashed[:-1], "not a password hash"),
        ([], f"{hashed}\nroot:{hashed}", "not a password hash"),
    ]:
        with pytest.raises(JetforgeError, match=cause) as refusal:
            account.wanted("me", keys, password)
        assert (password or keys)[-20:] not in str(refusal.value)
