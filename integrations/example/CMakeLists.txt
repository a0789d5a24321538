cmake_minimum_required(VERSION 3.22)
project(hlod_example LANGUAGES CXX)

find_package(hlod REQUIRED)

hlod_optimize(crop_optimized INPUT crop.hlo OUTPUT crop_optimized.hlo PASSES algsimp dce)

hlod_add_plugin(square square.cc)
hlod_optimize(residual_optimized INPUT residual.hlo OUTPUT residual_optimized.hlo
              PASSES square dce PLUGINS square)
