-- A database of format version 1, with made-up answers. Every later release must open it, so never edit it.
PRAGMA application_id = 1347572819;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
  link INTEGER NOT NULL, position INTEGER NOT NULL, question TEXT NOT NULL,
  value TEXT, milliseconds INTEGER, answered_at REAL NOT NULL, late INTEGER NOT NULL,
  PRIMARY KEY (link, position, question), FOREIGN KEY (link, position) REFERENCES trials
) WITHOUT ROWID;
INSERT INTO "answers" VALUES(1,0,'response','30',2100,1.79888726343454241748e+09,0);
CREATE TABLE items (
  practice INTEGER NOT NULL, item TEXT NOT NULL, truth TEXT, description TEXT NOT NULL, images TEXT NOT NULL,
  PRIMARY KEY (practice, item)
);
INSERT INTO "items" VALUES(0,'a','20','Looped l','');
INSERT INTO "items" VALUES(0,'b','65','Open a','');
CREATE TABLE links (
  link INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, examiner TEXT NOT NULL, group_name TEXT NOT NULL,
  place INTEGER NOT NULL, session INTEGER NOT NULL,
  consent INTEGER, consent_at REAL, background TEXT, started_at REAL,
  UNIQUE (examiner, session)
);
INSERT INTO "links" VALUES(1,'00000000000000000000000000000000','E001','all',0,1,NULL,NULL,'{"notes": "None"}',1.79888726342985987667e+09);
CREATE TABLE study (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "study" VALUES('seed','140313676530432501408715973077717651875');
INSERT INTO "study" VALUES('secret','11111111111111111111111111111111');
INSERT INTO "study" VALUES('design','{"kind": "estimation", "background": [{"name": "notes", "question": "Anything else?", "choices": [], "number": false, "required": false}], "question": null, "scale": ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"], "ends": ["Sure different", "Sure same"], "inconclusive": null, "no_value": [], "sufficiency": null, "sufficiency_asked": "after", "time_limit": null, "order": "yoked", "trials": null, "sessions": null, "repeats": 0, "prevalence": null, "seed": null, "lists": null}');
INSERT INTO "study" VALUES('reading','{"kind": "estimation", "scale": "0..100"}');
CREATE TABLE trials (
  link INTEGER NOT NULL REFERENCES links ON DELETE CASCADE, position INTEGER NOT NULL,
  practice INTEGER NOT NULL, item TEXT NOT NULL, shown_at REAL, showings INTEGER NOT NULL DEFAULT 0, visit
  TEXT, PRIMARY KEY (link, position)
) WITHOUT ROWID;
INSERT INTO "trials" VALUES(1,0,0,'a',1.79888726343407249455e+09,1,'1');
INSERT INTO "trials" VALUES(1,1,0,'b',NULL,0,NULL);
CREATE TRIGGER answers_are_final BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers are final'); END;
COMMIT;
