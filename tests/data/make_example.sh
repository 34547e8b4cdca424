#!/usr/bin/env bash
# Cuts example/ from Debian's shapeit4-example package.
set -euo pipefail

source_dir=/usr/share/doc/shapeit4/examples/test
cd "$(dirname "$0")/example"

# Keeps the genotypes of the first megabase, without annotations.
extract_region() {
    bcftools view --no-version -t 20:1000000-2000000 "$source_dir/$1" |
        bcftools annotate --no-version -x 'INFO,^FORMAT/GT' |
        awk '!/^##/ || /^##(fileformat|FORMAT=<ID=GT|contig=<ID=20[,>])/' |
        bgzip -l 9
}

extract_region unphased.vcf.gz >cohort.vcf.gz
extract_region reference.vcf.gz >panel.vcf.gz
bcftools query -t 20:1000000-2000000 -f '%CHROM\t%ID\t0\t%POS\t%ALT\t%REF\n' \
    "$source_dir/scaffold.vcf.gz" >omni.bim
gzip -dc "$source_dir/chr20.b37.gmap.gz" |
    awk 'NR == 1 || ($1 >= 900000 && $1 <= 2100000)' | gzip -9n >chr20.gmap.gz
