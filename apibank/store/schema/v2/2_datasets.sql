-- What a dataset tells and offers a model. Version 1 offered only the gold's tools.

ALTER TABLE datasets ADD COLUMN system_prompt TEXT NOT NULL DEFAULT '';
ALTER TABLE datasets ADD COLUMN offers_all_tools INTEGER NOT NULL DEFAULT 0;
