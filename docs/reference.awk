# SPDX-License-Identifier: Apache-2.0
# Shows Doxygen a public header without its details, as part of its family. Each line keeps its number.

# The group of reference.dox that a header belongs to: by its folder, unless a folder holds several families.
function family_of(header) {
  if (header ~ /^cluster\/drift|^find\/.*(time|drift|energy_loss|masses|merged_tracks)/) return "time_frames"
  if (header ~ /^find\/(find_tracks|tracker_)/) return "tracker"
  if (header ~ /^cluster\/.*(strip|fed)/) return "strip_clusters"
  if (header ~ /^cluster/) return "pixel_clusters"
  if (header ~ /^find\/.*(prolong|_layers)/) return "prolongation"
  if (header ~ /^find\/.*(triplet|phi|track_hits)/) return "search_by_triplet"
  if (header ~ /^kalman\/(fit_tracks|track_fits|measurements|alignment|millepede)/) return "track_fits"
  if (header ~ /^kalman\/.*(line|track_hits)/) return "line_fits"
  if (header ~ /^vertex\/.*(three_track|vertex_track)/) return "triplet"
  if (header ~ /^vertex\/.*(frame|keep_reason)/) return "frame_selection"
  if (header ~ /^nn\/.*(pvfinder|precision)/) return "pvfinder"
  sub(/[\/.].*/, "", header)
  return header
}

FNR == 1 {
  header = FILENAME
  sub(/.*include\/reko\//, "", header)
  family = family_of(header)
  print "/// \\file"
  in_opening = 1
  next
}

# The opening comment describes the file, and ends at "#pragma once".
in_opening && /^\/\// { print "/" $0; next }
in_opening { print "/// \\ingroup " family; in_opening = 0; next }

/^namespace (reko::)?detail(::geo)? \{/ { in_detail = 1 }
in_detail {
  in_detail = $0 !~ /^\}  \/\/ namespace (reko::)?detail(::geo)?$/
  print ""
  next
}

/^namespace reko(::nn|::kernel)? \{/ { print $0 " /** \\addtogroup " family " */ /** @{ */"; next }
/^\}  \/\/ namespace reko(::nn|::kernel)?$/ { print "/** @} */ }"; next }

# Doxygen would give the comment of "float x, y;  ///< mm" to y alone.
/^ +[^(\/]*, [^(\/]*; +\/\/\/< / {
  split($0, halves, /; +\/\/\/< /)
  if (halves[1] !~ /<[^>]*,|\{[^}]*,/) {
    count = split(halves[1], names, /, /)
    match(names[1], /^ *[^ ]+ /)
    type = substr(names[1], 1, RLENGTH)
    for (i = 1; i <= count; ++i) printf "%s%s; /**< %s */", (i > 1 ? type : ""), names[i], halves[2]
    print ""
    next
  }
}

{ print }
