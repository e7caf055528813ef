"""What a column's name says of its kind, where its values cannot: a plate and a diagnosis may hold the same codes."""

import re
from collections.abc import Collection

from panelwise.study.columns import words_of
from panelwise.study.outcome.yes_no import BAD_EVENT, NO, YES

_EQUIPMENT = (
    r"plate|(?!complex)\w*plex|tmt( set)?|chip|slide|sentrix|lane|flow ?cell|run|injection|acquisition|batch"
    r"|instrument|scanner|operator|technician|lot"
)
_PLACE = r"site|cent(er|re)|hospital|clinic|institution|lab(oratory)?"
_NUMBERING = r"(id|no)?( (id|no|nr|num|number|name|code|barcode|label|group|set|date|day|order|\d+))*"
_TECHNICAL = re.compile(rf"(.* )?({_EQUIPMENT}|{_PLACE}){_NUMBERING}")
_CENTRE = re.compile(rf"((.* )?({_PLACE})|cohort|study){_NUMBERING}")
_HANDLING = re.compile(
    rf"\b({_EQUIPMENT}|{_PLACE}|kit|tube|vial|box|rack|freezer|shipment|shipping|storage|stored|source|supplier|vendor"
    r"|biobank|reagent|buffer|extraction|prep|preparation|processing|protocol|platform|assay|array|library|sequenc\w+"
    r"|collection|collected|draw|drawn|thaw\w*|frozen|anticoagulant|matrix|ha?emoly\w+)s?(id|no)?\b"
)
_RELATIVES = re.compile(rf"(fam(ily)?|fid|litter|cage|household|pedigree|twin|pair|sibship|dam|mother){_NUMBERING}")
_BODY = re.compile(
    r"\b(tumou?r|cancer|primary|biopsy|tissue|body|anatom\w+|metasta\w+|lesion|disease|infection|wound|fracture)\b"
)
# `days_in_hospital` and `admitted_to_clinic` tell of the illness, where `admitting_hospital` names a place.
_CARE = re.compile(
    r"\b(days|nights|weeks|hours|time|length|stay|los|admitted|readmi\w+|died|death|discharged?|transferred|visits)\b"
    r".*\b(hospital|clinic|icu)\b|^(in|at) (hospital|clinic|icu)$|\b(hospitali[sz]\w+|hospital (days|stay|visits))\b"
)
_DIAGNOSIS = re.compile(
    r"\b(diagnos\w+|dx|disease|outcome|response|responder|\w*(pheno|sub)type|histolog\w+|patholog\w+|stage|grade"
    r"|severity|icd|snomed|cdr|mmse|moca|gleason|braak|ecog|nyha|edss|tnm)\b"
)
_TRAIT = re.compile(
    r"\b(status|score|sex|gender|age|race|ethnic\w*|smok\w+|treatment|therapy|mutation|genotype|birth\w*|born|dob"
    rf"|follow\w*|contact)\b|{BAD_EVENT.pattern}"
)
_TUMOUR_SIZE = re.compile(r"\b(tumou?r|lesion|nodule|infarct) ?(size|diameter|volume|burden|mass|length|count)\b")
_CALENDAR = re.compile(
    r"times?\b|\b(days?|weeks?|months?|years?|yrs?|dates?|birth\w*|yob|dob|age|follow ?up|fu|surv(ival|ived)?|label)\b"
)
_MOLECULE = re.compile(r"\b(protein|factor|receptor|antigen|antibody|neuron|kinase|ligand|peptide|gene|homolog)\b")
_VARIANT = re.compile(r"\b(mut\w*|genotype|allele|variant|snp|fusion|amp|del|cnv|copies|methyl\w+|ihc|detected)\b")

# Words that could be about anything. They name the outcome only where the name says nothing else.
_GROUPING = {"group", "grp", "class", "label", "target", "status", "state", "condition", "category", "y"}
_FILLERS = {"is", "of", "the", "code", "coded", "binary", "bin", "num", "numeric", "flag", "name", "type", "sample"}
_FILLERS |= {"study", "patient", "subject", "clinical", "health", "final", "true", "original", "new", "old"}
_STATE = re.compile(
    r"controls?|ctrl|hc|healthy|normal|benign|wt|alive|living|dead|deceased|cases?|diseased|sick|ill|(un)?affected"
    r"|tumou?rs?|cancer|\w*(carcin|sarc|melan|lymph|blast|gli|aden|myel)oma|malignant|(non)?responders?|placebo|sham"
    r"|vehicle|remission|relapsed?"
)
_STATE_QUALIFIERS = {"non", "no", "not", "adjacent", "primary", "solid", "tissue", "donor", "volunteer", "patient"}
_FINDING = re.compile(r"yes|true|pos(itive)?|neg(ative)?|present|absent|mild|moderate|severe|high|low|never|former")


def is_technical(name: str, levels: Collection[str]) -> bool:
    """Whether a column plainly names a plate, a run or a site. One of yes and no does not."""
    words = words_of(name)
    is_question = all(not level.isdigit() and (YES.fullmatch(level) or NO.fullmatch(level)) for level in levels)
    return bool(_TECHNICAL.fullmatch(words)) and is_about_handling(name) and not is_question


def is_a_centre(name: str) -> bool:
    """Whether a column names the place or the study that a sample came from."""
    words = words_of(name)
    return bool(_CENTRE.fullmatch(words)) and not _BODY.search(words) and not _CARE.search(words)


def is_about_handling(name: str) -> bool:
    """Whether any word of the name is about where a sample came from or what was done to it."""
    words = words_of(name)
    if _BODY.search(words):  # the site of a tumour is no place of work
        words = re.sub(r"\bsite\b", "", words)
    return bool(_HANDLING.search(words) and not _CARE.search(words) and not _VARIANT.search(words))


def is_about_relatives(name: str) -> bool:
    return bool(_RELATIVES.fullmatch(words_of(name)))


def is_about_a_variant(name: str) -> bool:
    """As TP53_mut and rs429358 are, whose values are codes although they are molecular."""
    is_symbol = re.fullmatch(r"rs\d+\w*|[A-Z]{3,}\d[A-Z\d]*|[A-Z]{2}\d{2,}[A-Z\d]*", name)
    return bool(is_symbol or _VARIANT.search(words_of(name))) and not is_clinical_measure(name)


def is_clinical_measure(name: str) -> bool:
    """Whether a feature is named like a time, a diagnosis or a tumour's size, and not like a molecule."""
    words = words_of(name)
    return any(each.search(words) for each in (_CALENDAR, _DIAGNOSIS, _TUMOUR_SIZE)) and not _MOLECULE.search(words)


def describes_the_outcome(name: str, levels: Collection[str], target: str, classes: Collection[str]) -> bool:
    """Whether a column reads as the outcome in other words, as `diagnosis`, `is_case` and `relapse_01` do.

    This excuses a column from every check, so one vague word, as in `tube_type` or `rack_group`, is not enough.
    """
    words, outcome_words = _telling_words(name), _telling_words(" ".join([target, *classes]))
    if is_about_handling(" ".join(sorted(words - outcome_words))) and is_about_handling(name):
        return False
    if not words and _GROUPING.intersection(words_of(name).split()):
        return True
    if _DIAGNOSIS.search(words_of(name)) or BAD_EVENT.search(words_of(name)) or words & outcome_words:
        return True
    return any(_names_a_state(text) or _telling_words(text) & outcome_words for text in (name, *levels))


def describes_the_patient(name: str, levels: Collection[str]) -> bool:
    """As `sex`, `days_in_hospital` and a column of positive and negative do."""
    words = words_of(name)
    if is_about_handling(name):
        return False
    has_findings = any(_FINDING.fullmatch(word) for level in levels for word in words_of(level).split())
    return has_findings or any(each.search(words) for each in (_TRAIT, _DIAGNOSIS, _CARE, _TUMOUR_SIZE, _BODY))


def _telling_words(text: str) -> set[str]:
    words = {"sex" if word == "gender" else word for word in words_of(text).split()}
    return {word for word in words - _GROUPING - _FILLERS - {"yes", "no", "false"} if len(word) > 1 and word.isalpha()}


def _names_a_state(text: str) -> bool:
    """As "Healthy donor" does, and "Cancer Center" does not."""
    words = _telling_words(text) - _STATE_QUALIFIERS
    return bool(words) and all(map(_STATE.fullmatch, words))
