"""Previews and imports that the worker makes."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from kb import jobs
from kb.actions import uploads
from kb.files.choices import Choices
from kb.models import Upload
from tests.made_up import clinic_csv
from tests.site.helpers import work

ADDRESS = "/kb/clinic/import/cases/"


@pytest.fixture
def engineer(clinic, visitor, monkeypatch):
    monkeypatch.setattr(uploads, "SMALL_FILE", 0)
    return visitor("Knowledge engineer")


def send(client, text):
    return client.post(ADDRESS, {"file": SimpleUploadedFile("more.csv", text.encode())}).url


def test_a_large_file_is_previewed_in_the_background_and_nothing_is_written(clinic, engineer):
    address = send(engineer, clinic_csv(30, seed=1))
    assert "<progress" in engineer.get(address).text
    work()
    assert "30 new, 0 changed, 0 the same" in engineer.get(address).text
    assert clinic.cases.count() == 240


def test_a_preview_is_for_its_uploader_alone(engineer, visitor):
    address = send(engineer, clinic_csv(30, seed=1))
    work()
    assert "more.csv" not in visitor("Administrator").get(address, follow=True).text


def test_a_file_goes_after_two_hours_unless_it_is_waiting_to_be_imported(clinic, engineer):
    def kept_after(minutes):
        Upload.objects.update(time=timezone.now() - timedelta(minutes=minutes))
        jobs.forget_old_uploads()
        return Upload.objects.exists()

    send(engineer, clinic_csv(30, seed=1))
    work()
    assert kept_after(119) and not kept_after(121)
    send(engineer, clinic_csv(30, seed=1))
    work()
    uploads.confirm(Upload.objects.get(), Choices())
    assert kept_after(121)


def test_a_slow_preview_never_stands_for_choices_made_since(engineer):
    address = send(engineer, "case_id,diagnoses,fever\nnew,ra,-9\n")
    being_read = Upload.objects.get()
    uploads.ask_for_preview(Upload.objects.get(), Choices(blanks={"*": ["-9"]}))
    uploads._preview(being_read, lambda done: None)
    assert "<progress" in engineer.get(address).text
    work()
    assert "1 new" in engineer.get(address).text


def test_a_file_that_crashed_its_import_holds_up_no_later_one(clinic, engineer, monkeypatch):
    def confirm(text):
        address = engineer.post(ADDRESS, {"upload": send(engineer, text).split("/")[-2], "confirm": ""}).url
        work()
        return address

    read = uploads.case_table
    monkeypatch.setattr(
        uploads, "case_table", lambda kb, data, *more: 1 / 0 if data == b"bad" else read(kb, data, *more)
    )
    bad = confirm("bad")
    assert "Try again" in engineer.get(bad).text
    confirm(clinic_csv(30, seed=1))
    assert clinic.cases.count() == 270
    assert "The import failed: division by zero" in engineer.get(bad).text
