import os

from sayso.tools.music_library import Library


def settle(folder):
    for place, _, _ in os.walk(folder):
        os.utime(place, (1e9, 1e9))


def titles(folder, name, **options):
    return [str(track) for track in Library(folder).songs(name, **options)]


def test_songs_and_playlists_that_come_and_go_are_noticed_at_once(tmp_path):
    (album := tmp_path / "music" / "Björk" / "Debut").mkdir(parents=True)
    (album / "01 Björk - Human Behaviour.mp3").touch()
    settle(music := tmp_path / "music")
    assert titles(music, "bjork") == ["Human Behaviour by Björk"]
    (album / "01 Björk - Human Behaviour.mp3").rename(album / "02 Björk - Crying.mp3")
    (album / "quiet.m3u").touch()
    assert Library(music).playlists == [album / "quiet.m3u"]
    assert titles(music, "bjork") == ["Crying by Björk"]


def test_a_folder_that_has_not_changed_is_not_listed_again(tmp_path, monkeypatch):
    (music := tmp_path / "music").mkdir()
    (music / "Band - Song.mp3").touch()
    settle(music)
    titles(music, "song")
    with monkeypatch.context() as patch:
        patch.delattr(os, "scandir")
        assert titles(music, "song by band") == ["Song by Band"]


def test_a_damaged_index_and_a_name_that_is_not_text_do_no_harm(tmp_path, home):
    (music := tmp_path / "music").mkdir()
    (music / "Band - Song.mp3").touch()
    (music / os.fsdecode(b"Song \xff.mp3")).touch()
    (home / "music.index").write_bytes(b"garbage")
    assert titles(music, "song") == ["Song by Band"]
