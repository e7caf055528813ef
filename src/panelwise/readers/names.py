"""Patterns for the names of columns, rows and samples."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import lru_cache
from pathlib import PureWindowsPath


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_GAP = r"[\W_]*"
_ID = rf"(?:{_GAP}(?:ids?|names?|no|nr|number|code|barcode|identifier|accession))"
_PERSON = "patient|subject|participant|individual|donor|case|person|animal|mouse"

SAMPLE_ID = _any_case(rf"(?:samples?|specimen|aliquot|run|file|geo){_ID}?|barcode|sid|.*sample.*[\W_]id")
PATIENT_ID = _any_case(rf"(?:{_PERSON})s?{_ID}?|pid|eid|mrn|usubjid")
OTHER_ID = _any_case(r"id|.*[\W_]id|(?-i:.*[a-z]I[dD])|index|row(?:[\W_]?names?)?|unnamed: \d+|#")
ANY_ID = _any_case(f"{SAMPLE_ID.pattern}|{PATIENT_ID.pattern}|{OTHER_ID.pattern}")
VISIT = _any_case(
    rf"(?:redcap{_GAP}|study{_GAP})?(?:a?visit|event|time{_GAP}point|time|day|week|month|cycle|occasion|wave)"
    rf"(?:{_ID}|num)?"
)

# A name is clinical only if all of its words are: "HLA class I" and "Blood group antigen" are markers.
_CLINICAL_WORD = (
    "age|sex|gender|race|ethnicity|bmi|weight|height|smoker|smoking|labels?|class|classes|group|grouping|target"
    "|outcome|response|responder|diagnosis|disease|condition|phenotype|status|grade|stage|subtype|type|treatment"
    "|arm|cohort|site|center|centre|hospital|batch|plate|well|order|injection|replicate|visit|timepoint|time|date"
    "|days?|weeks?|months?|years?|survival|os|pfs|dfs|rfs|dss|efs|event|censored|censor|death|dead|died|relapse"
    "|recurrence|progression|follow|followup|ecog|kps|gleason|mmse|dose|tissue|severity|case|control"
)
_QUALIFIER = (
    "at|of|to|in|is|up|since|from|last|free|overall|tumou?r|cancer|clinical|sample|patient|vital|body|point|code"
    "|score|number|no|num|run|study|who|binary|coded|numeric|baseline|contact|collection"
)
_BREAK = r"(?:[\W_]+|(?-i:(?<=[a-z])(?=[A-Z]))|$)"
CLINICAL = _any_case(
    rf"#?(?:(?:{_QUALIFIER}){_BREAK})*(?:{_CLINICAL_WORD}){_BREAK}(?:(?:{_CLINICAL_WORD}|{_QUALIFIER}){_BREAK})*"
    r"|(?:age|bmi|weight|height|days|time|survival)[\W_]+(?:at|to|from|since|in|kg|cm|yrs?|\(\w+\))(?:[\W_].*)?"
    r"|(?:age|bmi|weight|height) ?[(\[].*|.*[\W_](?:status|label)|y|_.*|#class(?:[\W_].*)?"
)

FEATURE_ID = _any_case(
    rf"#?(?:(?:pg|t)\W+)?(?:genes?|hugo|hgnc|symbol|proteins?|peptide|metabolites?|compounds?|lipids?|analytes?|features?"
    rf"|probes?(?:{_GAP}set)?|transcript|mirna|ensembl|entrez|uniprot|markers?|biomarkers?|assay|seq|otu|taxon|cpg"
    rf"|biochemical|variables?|bin|alignment|accession)(?:{_GAP}(?:genes?|symbols?|groups?|accessions?))?{_ID}?"
    rf"|id_ref|row id|m/?z|mass{_GAP}[mr]t|m/?z{_GAP}rt|composite.element.ref"
)
FEATURE_DETAIL = _any_case(
    r"(?:row |average |avg\W?)?(?:m[/._]?z|rt|ri|retention[\W_]?(?:time|index)|mass)(?:\W*\(?(?:min|s|sec)\)?)?"
    r"|description|chr|chrom|chromosome|start|end|strand|(?:gene[\W_]?)?(?:length|biotype)|formula|adduct|charge"
    r"|(?:pubchem|kegg|hmdb|chebi|cas)(?:[\W_]?c?id)?|(?:(?:super|sub)[\W_])?pathway|cytoband|mol\W+weight.*|mw.*kda.*"
    r"|(?:adj\W?)?[pq][\W_]?val(?:ue)?|padj|fdr|log2?[\W_]?(?:fc|fold[\W_]?change)|basemean|coverage.*"
    r"|(?:# ?|unique |number of )+(?:peptides|psms|aas)"
)
GENE = _any_case(
    rf"(?:pg\W)?(?:genes?(?:{_GAP}(?:symbols?|names?))?|(?:hugo|hgnc)?{_GAP}symbol|pr_gene_symbol|external_gene_name)"
)
UNIPROT = _any_case(rf"(?:pr_)?uniprot{_ID}?|(?:pg\W)?protein{_GAP}accessions?")
DESCRIPTION = _any_case(
    rf"(?:pg\W)?(?:(?:protein|gene){_GAP})?(?:descriptions?|title)|(?:(?:protein|metabolite|compound){_GAP})?names?"
)

LIKE_A_SAMPLE = _any_case(
    rf"(?:{_PERSON}|sample|ctrl|control|tumou?r|normal|healthy|pt|gsm|[sed]rr)[\W_]?\d.*|(?:tcga|gtex)\W.*"
    r"|s[\W_]?\d{1,3}|s0\d+|p[\W_]?0\d{1,3}"
)
LIKE_A_FEATURE = _any_case(
    r"(?:gene|g|feature|feat|f|protein|prot|marker|metabolite|met|probe|var)[\W_]?\d+|ens[a-z]*[gtp]\d+.*|.*_at"
    r"|ilmn_\d+|cg\d{8}|(?:hsa|mmu)-.*|seq\.\d+\.\d+|oid\d+|hmdb\d+|[opq]\d[a-z\d]{3}\d(?:[;-].*)?|a0a\w{7}.*"
    r"|[kd]__.+"
)
SPIKE_IN = _any_case(r"ERCC[-_.]\d\d\d\d\d(?:_\d+)?|(?-i:POS|NEG)_[A-H](?:\([\d.]+\))?")
# What HTSeq and STAR count beside the genes.
READ_TALLY = _any_case(
    r"__(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)"
)
# A word anywhere in the name of a mass spectrometer's run.
BLANK_RUN = _any_case(r"(?:.*[\W_\d])?(?:blanks?|blk|wash)(?:[\W_\d].*)?")
QC_RUN = _any_case(r"(?:.*[\W_\d])?(?:pool(?:ed)?)?qc(?:pool)?(?:[\W_\d].*)?")
_RUN_FILE = _any_case(
    r"(?:[._]?(?:aligned(?:\.sortedbycoord)?\.out(?:\.bam)?|readspergene(?:\.out)?(?:\.tab)?)"
    r"|\.(?:d|raw|wiff2?|mzml|mzxml|mzdata|cdf|abf|htrms|dia|bam|cel|idat|rcc)(?:\.(?:gz|dia))?"
    r"(?: \(F\d+\)| filtered| baseline-corrected)*)$"
)
RUN = _any_case(f".+{_RUN_FILE.pattern}")


def is_id(name: str) -> bool:
    return bool(ANY_ID.fullmatch(name))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def split_words(name: str) -> list[str]:
    """The words, with those of a name such as NumReads taken apart."""
    return words(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))


@lru_cache(maxsize=2**14)
def key(name: str) -> str:
    """A column's name without the case and the marks, which R and other programs change."""
    return "".join(words(name))


def mostly(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    texts = list(texts)
    return len(matching(pattern, texts)) > 0.6 * len(texts)


def numbered_share(texts: Iterable[str]) -> float:
    """The share of the names that hold a digit, as most names of samples do."""
    has_digit = [any(map(str.isdigit, text)) for text in texts]
    return sum(has_digit) / max(len(has_digit), 1)


def matching(pattern: re.Pattern[str], names: Iterable[str]) -> list[int]:
    """The positions of the names that fit."""
    # Long lists are mostly numbered ids. A pattern that names no digit treats all digits alike, so few need trying.
    shapes = list(names)
    if not re.search("[0-9]", pattern.pattern) and shapes:
        shapes = "\0".join(shapes).translate(_TO_ZEROS).split("\0")
    fitting = set(filter(pattern.fullmatch, set(shapes)))
    return [place for place, shape in enumerate(shapes) if shape in fitting] if fitting else []


def details(names: Iterable[str]) -> dict[str, int]:
    """The position of the first name for a gene symbol, a UniProt id and a description."""
    listed = list(names)
    found = {
        "gene": matching(GENE, listed),
        "uniprot": matching(UNIPROT, listed),
        "name": matching(DESCRIPTION, listed),
    }
    return {detail: places[0] for detail, places in found.items() if places}


def either(*patterns: re.Pattern[str]) -> re.Pattern[str]:
    return _any_case("|".join(f"(?:{pattern.pattern})" for pattern in patterns))


def wildcards(patterns: Iterable[str]) -> re.Pattern[str]:
    """Shell patterns in any case. Each also fits itself, since names like PC[34:1] hold brackets."""
    texts = [str(pattern).strip() for pattern in patterns]
    return _any_case("|".join(f"{translate(text)}|{re.escape(text)}" for text in texts) or "(?!)")


def run_name(name: str) -> str:
    """The run that an instrument file's path stands for; any other name as it is."""
    return _RUN_FILE.sub("", PureWindowsPath(name).name) if _RUN_FILE.search(name) else name


def numbered(prefix: str, count: int) -> list[str]:
    """Ids that sort in the order of their position."""
    return [f"{prefix}{place:0{len(str(count))}d}" for place in range(1, count + 1)]


def made_unique(names: Sequence[str]) -> list[str]:
    """The names, with ' (2)', ' (3)'... after those that were seen before."""
    taken, seen, result = set(names), Counter[str](), []
    if len(taken) == len(names):
        return list(names)
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            name = f"{name} ({seen[name]})"
        result.append(name)
    return result
