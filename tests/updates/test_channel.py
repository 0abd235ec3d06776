"""Publishing a channel, and what a client makes of a good and a bad one."""

import shlex
import shutil
import socket
from datetime import timedelta
from http.server import SimpleHTTPRequestHandler

import pytest

from hilo import clock
from hilo.errors import HiloError
from hilo.updates import state
from hilo.updates.environment import Stage
from tests.support.cli import hilo
from tests.support.releases import VERSION, edit_json, wheel


@pytest.fixture
def release(tmp_path):
    return lambda version: wheel(tmp_path, "hilo", version, {})


def offered():
    found = hilo("update", "--check", "--json").json
    return found["outcome"], found["offered"]


def problems():
    return [it["text"] for it in hilo("status", "--json", code=None).json["problems"]]


def test_with_no_channel_nothing_is_contacted(home, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    assert "nothing was contacted" in hilo("update").out
    assert not attempts


@pytest.mark.parametrize(("version", "outcome"), [("99.0", "available"), (VERSION, "current"), ("0.0.1", "current")])
def test_only_a_newer_release_is_taken(channel, release, version, outcome):
    channel.publish(release(version))
    channel.follow()
    assert offered() == (outcome, version)
    assert not [path for path in channel.requests if path.endswith(".whl")]


def test_the_printed_command_follows_a_folder(home, release, tmp_path):
    said = hilo("publish", tmp_path / "a b%20", release("99.0"), "--keys", tmp_path / "signing").out
    hilo(*shlex.split(said.splitlines()[-1])[1:])
    assert offered() == ("available", "99.0")
    assert (tmp_path / "signing" / "root.pem").stat().st_mode & 0o077 == 0


def test_tampered_metadata_is_refused_and_shows_in_status_until_mended(channel, release):
    channel.publish(release("99.0"))
    channel.follow()
    [targets] = channel.folder.glob("metadata/*.targets.json")
    edit_json(targets, lambda it: it["signed"]["targets"]["release.json"].update(length=1))
    assert "does not match what was signed" in hilo("update", code=1).err
    assert "Hilo is not being updated" in problems()[0]
    channel.publish(release(VERSION))
    hilo("update")
    assert not problems()


def test_a_channel_with_other_keys_is_refused(channel, release):
    channel.publish(release("99.0"))
    channel.follow()
    shutil.rmtree(channel.folder)
    shutil.rmtree(channel.keys)
    channel.publish(release("99.1"))
    assert "keys are not those that `update_root` names" in hilo("update", code=1).err
    channel.follow()
    assert offered() == ("available", "99.1")


def test_an_expired_release_is_refused_until_it_is_published_again(channel, release, set_clock):
    set_clock((today := clock.now()) - timedelta(days=8))
    channel.publish(release("99.0"), "--days", 7)
    set_clock(today)
    channel.follow()
    assert "expired" in hilo("update", code=1).err
    channel.publish(release("99.0"))
    assert offered() == ("available", "99.0")


def test_a_rolled_back_channel_is_refused_even_after_a_restore(channel, release):
    channel.publish(release("98.0"))
    channel.follow()
    backup = hilo("backup", "--json").json["archive"]
    earlier = (timestamp := channel.folder / "metadata" / "timestamp.json").read_bytes()
    channel.publish(release("99.0"))
    assert offered() == ("available", "99.0")
    timestamp.write_bytes(earlier)
    assert "rolled back" in hilo("update", code=1).err
    hilo("restore", backup, "--yes")
    assert "rolled back" in hilo("update", code=1).err


def test_the_release_key_is_replaced_with_the_root_key_alone(channel, release, tmp_path):
    channel.publish(release("98.0"))
    channel.follow()
    assert offered() == ("available", "98.0")
    (channel.keys / "root.pem").rename(offline := tmp_path / "offline.pem")
    channel.publish(release("98.1"))
    stolen = shutil.copytree(channel.keys, tmp_path / "stolen")
    (channel.keys / "release.pem").unlink()
    assert "root.pem" in hilo("publish", channel.folder, release("99.0"), "--keys", channel.keys, code=1).err
    offline.rename(channel.keys / "root.pem")
    channel.publish(release("99.0"))
    assert offered() == ("available", "99.0")
    forging = ("publish", channel.folder, release("100.0"), "--keys", stolen)
    assert "was replaced since" in hilo(*forging, code=2).err
    (channel.folder / "metadata" / "2.root.json").rename(stolen / "2.root.json")
    assert "a key that was replaced" in hilo(*forging, code=1).err
    (stolen / "2.root.json").unlink()
    hilo(*forging)
    assert "does not match what was signed" in hilo("update", code=1).err


def test_publishing_refuses_what_would_break_a_channel(channel, release, tmp_path):
    channel.publish(release("98.0"))
    before = sorted(channel.folder.rglob("*"))
    (fake := tmp_path / "hilo-99.0-py3-none-any.whl").write_text("not a zip")
    for arguments, cause in [
        ((fake, "--keys", channel.keys), "is not a wheel"),
        ((release("2.1").rename(tmp_path / "hilo-2.1-py3-none-any (1).whl"), "--keys", channel.keys), "in its name"),
        ((release("2.2").rename(tmp_path / "hilo-2.3-py3-none-any.whl"), "--keys", channel.keys), "holds hilo 2.2"),
        ((wheel(tmp_path, "hilo", "3", {}, [f"x @ {channel.url}/x.whl"]), "--keys", channel.keys), "x from a URL"),
        ((wheel(tmp_path, "other", "1", {}), "--keys", channel.keys), "these have none"),
        ((release("1.0"), release("2.0"), "--keys", channel.keys), "these have 1.0, 2.0"),
        ((release("1.0"), "--keys", channel.folder / "keys"), "keys would be published"),
        ((release("1.0"), "--keys", tmp_path / "mistyped"), "was not made with the keys"),
    ]:
        assert cause in hilo("publish", channel.folder, *arguments, code=2).err
    assert sorted(channel.folder.rglob("*")) == before


def test_a_download_that_breaks_off_is_an_outage(channel, release, monkeypatch):
    channel.publish(release("99.0"))
    channel.follow()
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", lambda _, source, out: out.write(source.read(20)))
    assert "Could not fetch the channel's metadata" in hilo("update", code=1).err


def test_a_computer_too_refuses_a_wheel_that_needs_unsigned_code(tmp_path):
    (stage := Stage(tmp_path / "stage")).wheels.mkdir(parents=True)
    with pytest.raises(HiloError, match="no wheel of Hilo 3 that fits"):
        stage.install("3")
    wheel(stage.wheels, "hilo", "3", {}, ["x @ http://127.0.0.1:9/x.whl"])
    with pytest.raises(HiloError, match="x from a URL"):
        stage.install("3")


def test_settings_are_checked(channel):
    assert "64 hexadecimal" in hilo("config", "set", "update_root=abc", code=2).err
    hilo("config", "set", f"update_channel={channel.url}")
    assert "update_root" in hilo("update", code=1).err
    assert not channel.requests


def test_a_checkout_is_not_replaced(channel, release):
    channel.publish(release("99.0"))
    channel.follow()
    assert "runs from a checkout" in hilo("update", code=1).err


def test_checks_are_daily_and_an_outage_is_retried_hourly_and_told_once_it_lasts(channel, release, db, set_clock):
    def due_after(**time):
        set_clock(start + timedelta(**time))
        return state.is_due(db)

    channel.publish(release(VERSION))
    channel.follow()
    start = clock.now()
    assert due_after(hours=0)
    hilo("update")
    assert [due_after(hours=23), due_after(days=-3), due_after(hours=24)] == [False, True, True]
    channel.close()
    assert "Could not fetch" in hilo("update", code=1).err
    assert [due_after(hours=24.5), due_after(hours=25)] == [False, True]
    assert not problems()
    set_clock(start + timedelta(hours=37))
    assert "Could not fetch" in problems()[0]
