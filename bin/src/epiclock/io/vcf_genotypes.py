"""Genotype calls from a VCF file."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

from epiclock.arrays import Bytes
from epiclock.errors import InputError
from epiclock.io.plink import BLOCK_CALLS, MISSING, Genotypes, pack

FIXED_COLUMNS = 9
SNP_COLUMNS = ["chrom", "pos", "snp", "other_allele", "effect_allele"]
ALT_COPIES = np.full(256, MISSING, dtype=np.uint8)
ALT_COPIES[[ord("0"), ord("1")]] = 0, 1

Lines = Iterator[tuple[int, bytes]]


def read_vcf_individuals(path: Path) -> list[str]:
    return _header(path, _lines(path))


def read_vcf(path: Path) -> Genotypes:
    """The records that have one ALT allele and failed no filter. ALT is the effect allele."""
    lines = _lines(path)
    individuals = _header(path, lines)
    records = _records(path, lines, len(individuals))
    snps, packed = [], []
    while block := list(islice(records, BLOCK_CALLS // len(individuals) + 1)):
        snps += [[field.decode(errors="replace") for field in fields[:5]] for fields in block]
        packed.append(pack(_copies([fields[-1] for fields in block])))
    if not snps:
        raise InputError(f"{path} has no record with one ALT allele that passed its filters.")
    table = pd.DataFrame(snps, columns=SNP_COLUMNS)
    table["snp"] = table["snp"].where(table["snp"] != ".", table["chrom"] + ":" + table["pos"])
    return Genotypes(individuals, table.astype({"pos": np.int64}), np.concatenate(packed))


def _lines(path: Path) -> Lines:
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield from enumerate(stream, 1)
    except EOFError as error:
        raise InputError(f"{path} is cut short. Copy it again.") from error


def _header(path: Path, lines: Lines) -> list[str]:
    header = next((line for _, line in lines if not line.startswith(b"##")), b"")
    if not header.startswith(b"#CHROM"):
        raise InputError(f"{path} has no #CHROM line. Give a VCF file or a PLINK prefix.")
    individuals = header.decode(errors="replace").rstrip().split("\t")[FIXED_COLUMNS:]
    if not individuals:
        raise InputError(f"{path} has no sample columns, so it holds no genotypes.")
    return individuals


def _records(path: Path, lines: Lines, individuals: int) -> Iterator[list[bytes]]:
    """Each usable record's fixed columns, then its calls in one piece."""
    skipped = 0
    for number, line in lines:
        fields = line.rstrip().split(b"\t", FIXED_COLUMNS)
        if fields == [b""]:
            continue
        whole = len(fields) > FIXED_COLUMNS and fields[-1].count(b"\t") == individuals - 1
        if not (whole and fields[1].isdigit() and re.match(rb"GT\b", fields[8])):
            raise InputError(
                f"{path}, line {number}: a position and the GT calls of {individuals} samples "
                "are expected. Check the file with bcftools view."
            )
        if b"," in fields[4] or fields[6] not in (b"PASS", b"."):
            skipped += 1
        else:
            yield fields
    if skipped:
        logging.getLogger(__name__).info(
            "%s: left out %d records that failed a filter or have several ALT alleles.",
            path,
            skipped,
        )


def _copies(calls: list[bytes]) -> Bytes:
    """With one ALT, a call opens with `0/1` or the like, or is a single haploid allele."""
    text = np.frombuffer(b"\t".join([b"", *calls]) + b"  ", dtype=np.uint8)
    tabs = np.flatnonzero(text == ord("\t"))
    first, joint, second = (text[offset:].take(tabs) for offset in (1, 2, 3))
    second = np.where((joint == ord("/")) | (joint == ord("|")), second, first)
    copies: Bytes = np.minimum(ALT_COPIES.take(first) + ALT_COPIES.take(second), MISSING)
    return copies.reshape(len(calls), -1)
