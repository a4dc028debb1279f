import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inference.errors import refuse_any
from inference.settings import METHODS, Method
from kb.files.bounds import deciding_edges
from kb.files.columns import read_answers, read_case_table, read_ids, sort_columns, unknown_columns
from kb.files.mapping import check_headers, mapped
from kb.files.writing import write_csv
from kb.management.base import BayesideCommand, file_data
from kb.management.file_options import add_file_options, chosen
from kb.snapshots import find_kb, find_snapshot, knowledge_of


class Command(BayesideCommand):
    help = "Print each patient's probabilities as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb")
        parser.add_argument("file", type=Path)
        parser.add_argument("--snapshot", type=int, metavar="N", help="default: the live one, or else the newest")
        parser.add_argument("--method", choices=METHODS, help="default: the snapshot's own")
        parser.add_argument("--unknown-as-blank", action="store_true", help="read an unknown answer as not asked")
        add_file_options(parser)

    def handle(self, *, kb: str, file: Path, snapshot: int | None, method: Method | None, **options: Any) -> None:
        base = find_kb(kb)
        used = base.live if base.live and snapshot is None else find_snapshot(base, snapshot)
        knowledge = knowledge_of(used)
        vocabulary = knowledge.vocabulary
        said = chosen(options)
        choices = said.over(base.import_choices)
        table = read_case_table(file_data(file), file.name, vocabulary, choices.sheet, choices.columns)
        check_headers(table, said.headers_named)
        layout = mapped(table, choices, vocabulary, with_diagnoses=False)
        table = layout.table
        for note in layout.notes:
            self.stderr.write(note)
        columns, edges = (
            sort_columns(table, vocabulary),
            deciding_edges(knowledge.authored, knowledge.model(method).grid.cuts),
        )
        problems, unknown = unknown_columns(columns, vocabulary), set[str]()
        if options["unknown_as_blank"]:
            for problem in problems:
                self.stderr.write(f"Left out: {problem}")
            problems = []
        ids = (
            read_ids(table, columns.roles["case_id"], problems)
            if "case_id" in columns.roles
            else [row - table.header_row for row in table.rows]
        )
        answers = read_answers(
            table, columns, vocabulary, problems, edges, unknown if options["unknown_as_blank"] else None
        )
        refuse_any(problems)
        if unknown:
            self.stderr.write(f"Read as blank: {', '.join(sorted(unknown)[:20])}{' …' * (len(unknown) > 20)}")
        simulated = " It was learned from simulated cases." if knowledge.authored.about.simulated else ""
        simulated += " It uses unconfirmed figures." * bool(knowledge.authored.unconfirmed)
        self.stderr.write(f"{used} of {kb}, by the {method or knowledge.authored.settings.method} method.{simulated}")
        rows = ([case_id, *row] for case_id, row in zip(ids, knowledge.predict(answers, method).tolist(), strict=True))
        text = io.StringIO()
        write_csv(text, [["case_id", *vocabulary.diagnosis_by_code], *rows])
        self.stdout.write(text.getvalue())
