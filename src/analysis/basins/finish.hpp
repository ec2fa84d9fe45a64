// The last stage of [basins]: merges and numbers the tiles' attractors, and writes the tables.
#pragma once

#include "analysis/basins/measures.hpp"
#include "analysis/basins/numbering.hpp"
#include "analysis/preparation.hpp"

namespace chaosweep {

/// In a tile, a label from here up stands for that attractor of the tile's blob.
inline constexpr int first_new_label = 1 << 24;

class BasinFinisher final : public Finisher {
 public:
  BasinFinisher(const Problem& problem, const StateSpace& space, const Slices& slices,
                std::span<const Catalogue> catalogues, Output<std::int32_t> labels,
                std::int64_t box);

  void gather(std::int64_t tile, const Tile& values) override;
  void conclude() override;
  void relabel(std::int64_t number, Tile& tile) override;
  std::vector<Table> tables() override;

  /// The names of all the tables that it may write.
  static std::vector<std::string> names(const Model& model);

 private:
  /// The basin, among those of the point's slice, that a label of a tile stands for.
  Basin& basin_of(std::int64_t tile, std::int64_t point, int label);
  Table table(const std::string& name, Type type, const std::string& long_name, double absent,
              const std::function<double(const Basin&)>& value) const;
  Table point_table(const Family& family, const Extent& samples) const;
  Table winding_table(const Family& family) const;

  const Problem& problem_;
  const StateSpace& space_;
  const Slices& slices_;
  Output<std::int32_t> labels_;
  double accuracy_ = 0;
  std::vector<std::vector<Basin>> basins_;
  std::map<std::pair<std::int64_t, int>, std::size_t> finds_;  ///< By tile and label.
  int count_ = 0;
  std::optional<BasinMeasures> measures_;
};

/// The attractors in a tile's blob.
std::vector<Attractor> read_new_attractors(std::span<const std::byte> blob,
                                           const StateSpace& space);

}  // namespace chaosweep
